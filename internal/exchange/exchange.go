// Package exchange keeps a region in step with the others: it publishes its log, follows theirs, and makes and answers
// the few calls that cannot wait for those.
package exchange

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/backbone"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/install"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/wake"
)

const (
	// heartbeat is how often an idle region reports.
	heartbeat  = 2 * time.Second
	retryEvery = 500 * time.Millisecond
	tidyEvery  = 10 * time.Second
)

var logTopic = &backbone.Topic{Name: "log", MaxAge: 7 * 24 * time.Hour, MaxBytes: 512 << 20}

type Options struct {
	Replica  *merge.Replica
	Backbone *backbone.Backbone
	// State is the database's, once it has a region.
	State region.State
	// Key is what a region must know to join. It may be empty.
	Key string
	Log *slog.Logger
}

// Exchange is safe for concurrent use.
type Exchange struct {
	*merge.Replica
	// Line reaches the other regions.
	Line *backbone.Line

	here  region.ID
	token string
	log   *slog.Logger

	publisher publisher
	// rosterChanged wakes whoever starts and stops the followers.
	rosterChanged chan struct{}
	// troubles has what last failed with each region, and with this one's publishing.
	troubles [region.Last + 1]trouble
	// levelAt is when, by this node's clock, it last had all of a region's writes. It is 0 on a node that follows none.
	levelAt [region.Last + 1]atomic.Int64
}

// Open answers other regions' calls at once. The exchange must be subscribed to the feed, and one node must Run it.
func Open(ctx context.Context, o Options, secrets *install.Secrets) (*Exchange, error) {
	e := &Exchange{
		Replica: o.Replica, Line: o.Backbone.Line(secrets.Installation(), secrets.Codes[:]),
		here: o.State.Region, token: o.State.Token, log: o.Log, rosterChanged: make(chan struct{}, 1),
	}
	e.publisher.wake = make(chan struct{}, 1)
	// This comes first, since an answer to another region moves the clock that it looks at.
	awaitNATS(ctx, o.Backbone)
	if err := e.checkMemory(ctx); err != nil {
		return nil, err
	}
	e.serveHeard()
	e.serveJoins(o.Backbone.Line(secrets.Installation(), []byte(o.Key)))
	e.serveLog()
	e.serveChecks()
	e.serveHomes()
	e.serveCodes()
	return e, nil
}

// Region is this node's.
func (e *Exchange) Region() region.ID { return e.here }

func (e *Exchange) Changed(changes []change.Change) {
	wake.Up(e.publisher.wake)
	for i := range changes {
		if changes[i].Kind.Subject() == "region" {
			wake.Up(e.rosterChanged)
		}
	}
}

func (e *Exchange) Lost(context.Context) error { return nil }

// Run exchanges records until ctx ends. Two nodes that run at once only repeat each other's work.
func (e *Exchange) Run(ctx context.Context) {
	var workers sync.WaitGroup
	workers.Go(func() { e.keepPublishing(ctx) })
	workers.Go(func() { e.copyAll(ctx) })
	workers.Go(func() { e.keepTidy(ctx) })
	workers.Go(func() { e.keepPassingOn(ctx) })
	e.ForEachOther(ctx, e.rosterChanged, e.keepFollowing)
	workers.Wait()
	for i := range e.troubles {
		e.troubles[i].set(nil)
	}
}

// ForEachOther runs work for each other region, from when it joins until it is retired or ctx ends. changed may be nil.
func (e *Exchange) ForEachOther(ctx context.Context, changed <-chan struct{}, work func(context.Context, region.ID)) {
	var workers sync.WaitGroup
	defer workers.Wait()
	stops := map[region.ID]context.CancelFunc{}
	for {
		// The store reports its own outage.
		roster, _ := e.Store.Roster(ctx)
		for _, m := range roster {
			switch stop := stops[m.ID]; {
			case m.ID == e.here:
			case stop == nil && m.RetiredAt.IsZero():
				ctx, stop := context.WithCancel(ctx)
				stops[m.ID] = stop
				workers.Go(func() { work(ctx, m.ID) })
			case stop != nil && !m.RetiredAt.IsZero():
				stop()
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(heartbeat):
		}
	}
}

func (e *Exchange) keepTidy(ctx context.Context) {
	var warning rarely.Gate
	for again := true; again; again = pause.For(ctx, tidyEvery) {
		if applied, _ := e.Unpark(ctx, false); applied > 0 {
			e.log.Info("applied messages that were parked", "messages", applied)
		}
		if parked, _ := e.Store.ParkedAfter(ctx, "", 1); len(parked) > 0 && warning.Open(time.Now(), time.Minute) {
			e.log.Warn("messages from another region are parked; jaunt regions lists them", "region", parked[0].Region, "cause", parked[0].Detail)
		}
		_ = e.DropLapsedGrants(ctx) // They harm nobody until the next round.
	}
}

func (e *Exchange) keepPassingOn(ctx context.Context) {
	var warning rarely.Gate
	for pause.For(ctx, heartbeat) {
		if err := e.PassOn(ctx); err != nil && ctx.Err() == nil && warning.Open(time.Now(), time.Minute) {
			e.log.Warn("cannot pass on what a retired region wrote last", "error", err)
		}
	}
}

// trouble holds an error, or nil.
type trouble struct {
	mu      sync.Mutex
	err     error
	warning rarely.Gate
}

func (t *trouble) set(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.err = err
}

func (t *trouble) get() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err
}

// note records how the exchange with a region stands, and logs a failure now and then.
func (e *Exchange) note(ctx context.Context, with region.ID, message string, err error) {
	if t := &e.troubles[with]; ctx.Err() == nil {
		if t.set(err); err != nil && t.warning.Open(time.Now(), time.Minute) {
			e.log.Warn(message, "region", with, "error", err)
		}
	}
}
