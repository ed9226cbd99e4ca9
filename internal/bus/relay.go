package bus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/wake"
)

const (
	surveyEvery = time.Second
	// A lane whose position has stood behind its head for so long has no node that publishes it.
	takeOverAfter = 3 * time.Second
)

// relay publishes the change feed: this node's lane at once, and any other that is left waiting. It needs no lease,
// since two nodes that publish one change give it the same message ID.
type relay struct {
	feed   Feed
	stream *stream
	log    *slog.Logger
	// committed receives after ownHead has moved.
	committed chan struct{}
	ownHead   atomic.Int64

	own      *lane
	lanes    map[int64]*lane
	surveyed time.Time

	published, skipped, waiting atomic.Int64
	failing                     trouble
}

type lane struct {
	id, head int64
	// published may be ahead of saved, which the feed holds.
	published, saved int64
	// tended is when the lane last had nothing waiting, or another node published some of it.
	tended time.Time
}

func newRelay(feed Feed, s *stream, log *slog.Logger) *relay {
	own := &lane{id: feed.OwnLane()}
	return &relay{feed: feed, stream: s, log: log, committed: make(chan struct{}, 1), own: own, lanes: map[int64]*lane{own.id: own}}
}

func (r *relay) Changed(changes []change.Change) {
	if last := &changes[len(changes)-1]; last.Lane == r.own.id {
		r.ownHead.Store(last.Number)
		wake.Up(r.committed)
	}
}

// Lost has nothing to do, since the relay reads the feed for itself.
func (r *relay) Lost(context.Context) error { return nil }

func (r *relay) run(ctx context.Context) {
	var warning rarely.Gate
	for ctx.Err() == nil {
		moved, err := r.step(ctx)
		r.failing.set(err)
		switch {
		case err != nil:
			// The bus has logged that it is offline.
			if ctx.Err() == nil && r.stream.bus.offline.get() == nil && warning.Open(time.Now(), complainEvery) {
				r.log.Warn("changes wait to be published", "error", err)
			}
			pause.For(ctx, retryEvery)
		case !moved:
			select {
			case <-ctx.Done():
			case <-r.committed:
			case <-time.After(surveyEvery - time.Since(r.surveyed)):
			}
		}
	}
}

// step publishes one stretch of each lane that is due, so that no backlog holds up the others.
func (r *relay) step(ctx context.Context) (moved bool, err error) {
	if time.Since(r.surveyed) >= surveyEvery {
		if err := errors.Join(r.save(ctx), r.survey(ctx)); err != nil {
			return false, fmt.Errorf("keep the change feed's positions: %w", err)
		}
	}
	r.own.head = max(r.own.head, r.ownHead.Load())
	for _, l := range r.lanes {
		if l.published < l.head && (l == r.own || r.surveyed.Sub(l.tended) >= takeOverAfter) {
			if err := r.publishNext(ctx, l); err != nil {
				return false, fmt.Errorf("publish changes: %w", err)
			}
			moved = true
		}
	}
	return moved, nil
}

// survey learns how far each lane has been written and published.
func (r *relay) survey(ctx context.Context) error {
	progress, err := r.feed.LaneProgress(ctx)
	if err != nil {
		return err
	}
	r.surveyed = time.Now()
	// After an outage of NATS, each lane's own node gets the first turn.
	outage := r.stream.broken.get() != nil
	lanes := map[int64]*lane{r.own.id: r.own}
	var waiting int64
	for _, p := range progress {
		l, known := r.lanes[p.Lane]
		if !known {
			l = &lane{id: p.Lane}
		}
		if !known || outage || l.published >= l.head || p.Published > l.published {
			l.tended = r.surveyed
		}
		l.head, l.saved, l.published = p.Head, p.Published, max(l.published, p.Published)
		lanes[l.id] = l
		waiting += max(l.head-l.published, 0)
	}
	r.lanes = lanes
	r.waiting.Store(waiting)
	return nil
}

func (r *relay) publishNext(ctx context.Context, l *lane) error {
	bodyBytes, err := r.stream.ready(ctx)
	if err != nil {
		return err
	}
	changes, err := r.feed.ChangesAfter(ctx, l.id, l.published)
	if err != nil {
		return err
	}
	reached := l.head
	if len(changes) > 0 {
		if err := r.stream.publishChanges(ctx, changes, bodyBytes); err != nil {
			return err
		}
		reached = changes[len(changes)-1].Number
	}
	if trimmed := reached - l.published - int64(len(changes)); trimmed > 0 {
		r.skipped.Add(trimmed)
		r.log.Warn("changes left the change feed before they could be published", "skipped", trimmed)
	}
	r.published.Add(int64(len(changes)))
	l.published = reached
	return nil
}

func (r *relay) save(ctx context.Context) error {
	for _, l := range r.lanes {
		if l.saved < l.published {
			if err := r.feed.SavePublished(ctx, l.id, l.published); err != nil {
				return err
			}
			l.saved = l.published
		}
	}
	return nil
}

// finish is for after run has ended.
func (r *relay) finish(ctx context.Context) (err error) {
	publishing, cancel := context.WithTimeout(ctx, lastPublishWithin)
	defer cancel()
	r.own.head = max(r.own.head, r.ownHead.Load())
	for r.own.published < r.own.head && err == nil {
		err = r.publishNext(publishing, r.own)
	}
	return errors.Join(err, r.save(ctx))
}
