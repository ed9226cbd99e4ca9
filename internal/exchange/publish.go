package exchange

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/backbone"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	// Writes that come closer together than this share a message.
	publishEvery = 10 * time.Millisecond
	// Some writes, such as a spent click, leave nothing in the feed to wake the publisher.
	lookEvery = 250 * time.Millisecond
	// A stop waits no longer than this for NATS.
	lastPublishWithin = 2 * time.Second
)

type publisher struct {
	wake chan struct{}
	// owed says that records have arrived, whose writer waits to hear so.
	owed atomic.Bool
}

// sending is how far one run has published.
type sending struct {
	started bool
	// after is the end of the last message with records. So a reader may skip those without.
	after, saved int64
	// clock is the region's as of the last read, and settled what the last message said.
	clock, settled  int64
	sentAt, savedAt time.Time
}

func (e *Exchange) keepPublishing(ctx context.Context) {
	var s sending
	for began := time.Now(); ctx.Err() == nil; {
		more, err := e.publish(ctx, &s)
		if err != nil && time.Since(began) < heartbeat {
			// NATS has had no time to connect.
			pause.For(ctx, retryEvery/10)
			continue
		}
		e.note(ctx, e.here, "this region's writes wait to be published", err)
		switch {
		case err != nil:
			pause.For(ctx, retryEvery)
		case !more && pause.For(ctx, publishEvery):
			select {
			case <-ctx.Done():
			case <-e.publisher.wake:
				s.clock = 0
			case <-time.After(lookEvery):
			}
		}
	}
	// Whatever is left goes with the next start, or with another node.
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastPublishWithin)
	defer cancel()
	for more := true; more; {
		s.savedAt = time.Time{}
		more, _ = e.publish(last, &s)
	}
}

// publish sends one message if there is cause, and reports whether the log goes on.
func (e *Exchange) publish(ctx context.Context, s *sending) (more bool, err error) {
	state, err := e.Store.RegionState(ctx)
	if err != nil || !state.Dealt {
		return false, err
	}
	if !s.started {
		own, err := e.peer(ctx, e.here)
		if err != nil {
			return false, err
		}
		s.started, s.after, s.saved = true, own.Cursor, own.Cursor
	}
	due := e.publisher.owed.Swap(false) || time.Since(s.sentAt) >= heartbeat
	if !due && state.Clock == s.clock {
		return false, nil
	}
	message, err := e.Read(ctx, s.after)
	if err != nil {
		return false, err
	}
	// Others wait to hear that the last records have settled.
	if report := message.Report; due || len(message.Records) > 0 || s.settled < s.after && report.Settled > s.settled {
		if err := e.send(ctx, s, &message); err != nil {
			s.sentAt = time.Time{}
			return false, err
		}
	}
	if message.Report != nil {
		s.clock = message.Through
	}
	if s.saved < s.after && time.Since(s.savedAt) > heartbeat && e.SavePublished(ctx, s.after) == nil {
		s.saved, s.savedAt = s.after, time.Now()
	}
	return message.Report == nil, nil
}

func (e *Exchange) send(ctx context.Context, s *sending, message *region.Message) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	switch err := e.Line.Publish(ctx, logTopic, body); {
	case errors.Is(err, backbone.ErrTooLarge):
		// The next message shows a gap, and readers ask for what is in it.
		e.publisher.owed.Store(len(message.Records) > 0)
	case err != nil:
		return err
	case message.Report != nil:
		s.settled = message.Report.Settled
	}
	if s.sentAt = time.Now(); len(message.Records) > 0 {
		s.after = message.Through
	}
	return nil
}

func (e *Exchange) peer(ctx context.Context, id region.ID) (region.Peer, error) {
	peers, err := e.Store.Peers(ctx)
	for _, p := range peers {
		if p.ID == id {
			return p, nil
		}
	}
	return region.Peer{ID: id}, err
}
