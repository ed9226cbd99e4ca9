package bus

import (
	"context"
	"slices"
	"strconv"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/jaunt/jaunt/internal/click"
)

// maxUnshownBytes of a space's messages wait in memory, and the client drops further ones.
const maxUnshownBytes = 16 << 20

// ShowClicksOn gives the pipeline's watchers the clicks of the other nodes, until Close. Only the spaces that are
// being watched are subscribed to.
func (b *Bus) ShowClicksOn(pipeline *click.Pipeline) {
	b.workers.Go(func() { b.keepShowing(b.running, pipeline) })
}

func (b *Bus) keepShowing(ctx context.Context, pipeline *click.Pipeline) {
	shows := map[int64]*show{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-b.opened:
		case <-pipeline.WatchersChanged():
		}
		session, watched := b.session.Load(), pipeline.WatchedSpaces()
		if session == nil {
			continue
		}
		for spaceID, s := range shows {
			if !slices.Contains(watched, spaceID) {
				_ = s.subscription.Unsubscribe() // It fails only if the subscription has ended already.
				delete(shows, spaceID)
			}
		}
		for _, spaceID := range watched {
			if shows[spaceID] == nil {
				shows[spaceID] = &show{bus: b, pipeline: pipeline, shownTo: map[string]uint64{}}
			}
			// It fails only in a session that has ended, and the next one is announced.
			_ = shows[spaceID].subscribe(session, spaceID)
		}
	}
}

// show passes one space's clicks to its watchers.
type show struct {
	bus          *Bus
	pipeline     *click.Pipeline
	subscription *nats.Subscription

	// mu is for the change from one session's subscription to the next.
	mu sync.Mutex
	// shownTo has the last offset of each journal. A node publishes in order and repeats only after a failure, so
	// anything up to there is a repeat.
	shownTo map[string]uint64
}

func (s *show) subscribe(session *session, spaceID int64) (err error) {
	if s.subscription.IsValid() {
		return nil
	}
	if s.subscription, err = session.conn.Subscribe(s.bus.clicks.subject(strconv.FormatInt(spaceID, 10)), s.receive); err != nil {
		return err
	}
	return s.subscription.SetPendingLimits(-1, maxUnshownBytes)
}

func (s *show) receive(message *nats.Msg) {
	batch, err := unpackClicks(message.Data)
	if err != nil {
		s.bus.warn("ignored a message about clicks that cannot be read", err)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	batch.Rows = slices.DeleteFunc(batch.Rows, func(row click.Row) bool { return row.Offset <= s.shownTo[batch.Journal] })
	if len(batch.Rows) > 0 {
		s.shownTo[batch.Journal] = batch.Rows[len(batch.Rows)-1].Offset
		s.pipeline.Show(batch)
	}
}
