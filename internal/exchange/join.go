package exchange

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/crypto/nacl/box"

	"github.com/jaunt/jaunt/internal/backbone"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	joinMethod = "join"
	// A start that waits says why this often.
	explainEvery = 10 * time.Second
)

var (
	errNoSponsor = errors.New("no region answers; start region 1 first, and name its NATS server in --nats or --region-nats")
	errOtherKey  = errors.New("the regions that answer have another --region-key")
)

// application has a key for one answer, so that the secrets stay unreadable even without a region-key.
type application struct {
	Region    region.ID `json:"region"`
	Token     string    `json:"token"`
	PublicKey [32]byte  `json:"public_key"`
}

type walkRequest struct {
	From merge.Place `json:"from"`
	// Buckets are absent for all records.
	Buckets []int `json:"buckets,omitempty"`
}

var walk = &Method[walkRequest, merge.Page]{Name: "walk", Within: pageWithin}

func (e *Exchange) serveJoins(line *backbone.Line) {
	line.Advertise(func(ctx context.Context) region.ID {
		if roster, _ := e.Store.Roster(ctx); slices.Contains(roster.Others(0), e.here) {
			return roster.Lowest()
		}
		return 0
	})
	line.Serve(joinMethod, answering(e, func(ctx context.Context, a *application) ([]byte, error) {
		welcome, err := e.Admit(ctx, a.Region, a.Token)
		if err != nil {
			return nil, err
		}
		e.log.Info("admitted a region", "region", a.Region)
		body, err := json.Marshal(&welcome)
		if err != nil {
			return nil, err
		}
		return box.SealAnonymous(nil, body, &a.PublicKey, rand.Reader)
	}))
	walk.Serve(e, func(ctx context.Context, _ region.ID, r walkRequest) (merge.Page, error) {
		return e.Walk(ctx, r.From, r.Buckets)
	})
}

// Join returns once a database has been admitted, and so has the installation's secrets. It waits through outages.
func Join(ctx context.Context, o Options) error {
	if o.State.Ready || o.State.Copying != "" {
		return nil
	}
	var explained rarely.Gate
	o.Backbone.AwaitFirstTries(ctx)
	for began := time.Now(); ; {
		final, err := apply(ctx, &o)
		if err == nil || final {
			return err
		}
		// Regions that are started together take a moment to find each other.
		if time.Since(began) > heartbeat && explained.Open(time.Now(), explainEvery) {
			o.Log.Warn("waiting to join the other regions", "region", o.State.Region, "cause", err)
		}
		if !pause.For(ctx, retryEvery/5) {
			return fmt.Errorf("stopped while waiting to join: %w", err)
		}
	}
}

func apply(ctx context.Context, o *Options) (final bool, err error) {
	sponsors, strangers := o.Backbone.Line("", []byte(o.Key)).Sponsors(ctx)
	switch {
	case len(sponsors) == 0 && strangers:
		return false, errOtherKey
	case len(sponsors) == 0:
		return false, errNoSponsor
	case slices.ContainsFunc(sponsors, func(s backbone.Sponsor) bool { return s.Installation != sponsors[0].Installation }):
		return true, errors.New("several installations answer on these NATS servers; give each its own --region-key or NATS account")
	}
	public, private, err := box.GenerateKey(rand.Reader)
	if err != nil {
		return true, err
	}
	body, err := json.Marshal(&application{Region: o.State.Region, Token: o.State.Token, PublicKey: *public})
	if err != nil {
		return true, err
	}
	calling, cancel := context.WithTimeout(ctx, pageWithin)
	defer cancel()
	if body, err = o.Backbone.Line(sponsors[0].Installation, []byte(o.Key)).Call(calling, sponsors[0].Region, joinMethod, body); err != nil {
		return false, err
	}
	sealed, err := readAnswer[[]byte](body)
	if err != nil {
		return fault.Settled(err), err
	}
	var welcome merge.Welcome
	if body, opened := box.OpenAnonymous(nil, sealed, public, private); !opened {
		return false, backbone.ErrSeal
	} else if err := json.Unmarshal(body, &welcome); err != nil {
		return true, err
	}
	err = o.Replica.Begin(ctx, &welcome)
	return !fault.Is(err, fault.Unavailable), err
}

// copyAll fetches every record for a region that has joined, and then waits for the others to know of it.
func (e *Exchange) copyAll(ctx context.Context) {
	var explained rarely.Gate
	explained.Open(time.Now(), explainEvery)
	for ctx.Err() == nil {
		state, err := e.Store.RegionState(ctx)
		if state.Ready {
			return
		}
		progress := merge.CopyOf(&state)
		if err == nil {
			err = e.copyOn(ctx, progress)
		}
		if ctx.Err() == nil && explained.Open(time.Now(), explainEvery) {
			e.log.Info("catching up before this region serves", "records", progress.Records, "waiting", err)
		}
		if err != nil {
			pause.For(ctx, retryEvery/5)
		}
	}
}

func (e *Exchange) copyOn(ctx context.Context, progress merge.Copy) error {
	if progress.Done {
		awaited, err := e.Finish(ctx)
		if len(awaited) > 0 {
			return fmt.Errorf("the regions %v have not answered yet, or their messages are parked", awaited)
		}
		return err
	}
	page, err := walk.Call(ctx, e, progress.From, walkRequest{From: progress.Place})
	if err != nil {
		return errors.Join(err, e.CopyAnew(ctx))
	}
	return e.Continue(ctx, progress, &page)
}

// AwaitReady returns once the node that runs the exchange has caught up.
func (e *Exchange) AwaitReady(ctx context.Context) error {
	for {
		if state, _ := e.Store.RegionState(ctx); state.Ready {
			return nil
		}
		if !pause.For(ctx, retryEvery/10) {
			return errors.New("stopped while catching up with the other regions; the next start goes on from here")
		}
	}
}
