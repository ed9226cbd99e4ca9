package gather

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/backbone"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	// A group is stored once it is this old or this large.
	groupFor      = time.Second
	maxGroupRows  = 1 << 16
	maxGroupBytes = 16 << 20
	// A stream that brings nothing for so long is opened again, since its reader may have been dropped unnoticed.
	quietFor = 5 * time.Second
)

var (
	errDropped = errors.New("a message was dropped on its way")
	errGap     = errors.New("clicks are missing before a message")
)

// A group is the messages that are stored together.
type group struct {
	parcels []*parcel
	// last is the number of the last in the stream.
	last int64
}

func (g *Gatherer) streamMark(of region.ID) string { return fmt.Sprint(g.prefix, "stream/", of) }

func (g *Gatherer) noteFollowing(ctx context.Context, of region.ID, err error) {
	g.note(ctx, &g.state.following[of], "gather the clicks of", of, err)
}

func (g *Gatherer) keepFollowing(ctx context.Context, of region.ID) {
	for ctx.Err() == nil {
		marks, err := g.Store.GatherMarks(ctx, g.streamMark(of))
		if err == nil {
			err = g.follow(ctx, of, marks[g.streamMark(of)])
		}
		// The stream may have been made anew, and hold the missing clicks under numbers that were read in the old one.
		if errors.Is(err, errGap) {
			err = g.follow(ctx, of, 0)
		}
		if errors.Is(err, backbone.ErrQuiet) || errors.Is(err, errDropped) {
			err = nil
		}
		if g.noteFollowing(ctx, of, err); errors.Is(err, errNewer) {
			pause.For(ctx, quietFor)
		} else if err != nil {
			pause.For(ctx, retryEvery)
		}
	}
	g.noteFollowing(ctx, of, nil)
	g.state.backlogs[of].Store(0)
}

// follow stores a region's messages after a number. Only from the stream's start does it pass over missing clicks.
func (g *Gatherer) follow(ctx context.Context, of region.ID, after int64) error {
	reading, stop := context.WithCancel(ctx)
	deliveries := make(chan backbone.Delivery)
	var ended error
	var reader sync.WaitGroup
	reader.Go(func() {
		defer close(deliveries)
		ended = g.read(reading, of, after, deliveries)
	})
	defer reader.Wait()
	defer stop()
	for first := range deliveries {
		next, unreadable := g.collect(of, first, deliveries)
		if next.last > 0 {
			if err := g.store(ctx, of, next, after == 0); err != nil {
				return err
			}
		}
		if unreadable != nil {
			return unreadable
		}
		g.noteFollowing(ctx, of, nil)
	}
	return ended
}

// read passes on messages only in an unbroken row, since positions never go back for one that comes later.
func (g *Gatherer) read(ctx context.Context, of region.ID, after int64, deliveries chan<- backbone.Delivery) error {
	var last int64
	return g.Exchange.Line.Follow(ctx, of, topic, after, quietFor, func(d backbone.Delivery) error {
		if last != 0 && d.Number != last+1 {
			return errDropped
		}
		last = d.Number
		select {
		case deliveries <- d:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

// collect ends a group before a message from a newer release, and returns errNewer with it.
func (g *Gatherer) collect(of region.ID, d backbone.Delivery, deliveries <-chan backbone.Delivery) (next group, err error) {
	due := time.After(groupFor)
	for rows, bytes, more := 0, 0, true; more; {
		p, err := decode(d.Body)
		switch {
		case errors.Is(err, errNewer):
			g.state.backlogs[of].Store(d.Behind + 1)
			return next, err
		case err != nil:
			g.Log.Error("passed over a message of clicks that cannot be read", "region", of, "message", d.Number, "error", err)
		case p.Journal != "" && p.Journal != g.Pipeline.Journal():
			next.parcels, rows, bytes = append(next.parcels, p), rows+len(p.Rows), bytes+len(d.Body)
		}
		next.last = d.Number
		if g.state.backlogs[of].Store(d.Behind); rows >= maxGroupRows || bytes >= maxGroupBytes {
			break
		}
		select {
		case d, more = <-deliveries:
		case <-due:
			more = false
		}
	}
	return next, nil
}
