package webhook

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/stamp"
)

const (
	// A turn starts no call after turnFor, so it ends well within its lease.
	turnFor, leaseFor = time.Second, time.Minute
	// These bound what a call that hangs keeps in memory.
	deliveriesPerTurn, bytesPerTurn = 64, 128 << 10
	// logged is how many delivered deliveries a webhook keeps, and how many failed ones.
	logged         = 1000
	removalsAtOnce = 256
)

// turn is one worker's time with a webhook.
type turn struct {
	// leased is the webhook as the turn found it.
	leased Webhook
	// tried are the deliveries as they now stand, and outcomes say how the calls went.
	tried    []Delivery
	outcomes []outcome
	// nextAt is when the first delivery that the turn knows of is due.
	nextAt time.Time
	// stalled says that the last call hung until it was given up.
	stalled bool
}

// serve takes a turn with a webhook, unless another node has been quicker. Closing wanted asks for its place.
func (s *Service) serve(ctx context.Context, id int64, wanted <-chan struct{}) (stalled bool, err error) {
	var t turn
	err = s.Store.WriteWebhooks(ctx, func(tx Tx) error {
		t.leased = Webhook{}
		now := stamp.Now()
		if w, found := tx.Webhook(id); found && !w.DueAt().IsZero() && !w.DueAt().After(now) {
			w.Queue.HeldUntil = now.Add(leaseFor)
			tx.PutWebhook(w)
			t.leased = w
		}
		return nil
	})
	switch {
	case err != nil:
		return false, err
	case t.leased.ID == 0:
		// A clock that was set back could otherwise have this tried without a break.
		pause.For(ctx, 10*time.Millisecond)
		return false, nil
	case t.leased.Status == Deleted:
		return false, s.purge(ctx, id)
	}
	// A stop must not keep the lease, or lose what the turn has done.
	lasting := context.WithoutCancel(ctx)
	pending, err := s.Store.PendingDeliveries(lasting, id, t.leased.Queue.likelyPortion()+1)
	if err != nil {
		return false, err
	}
	pending, t.nextAt = portion(pending, t.leased.Queue.likelyPortion())
	calls, done := untilWanted(ctx, wanted)
	s.sendDue(calls, &t, pending)
	done()
	if err := s.Store.WriteWebhooks(lasting, t.settle); err != nil {
		return t.stalled, err
	}
	return t.stalled, cmp.Or(s.trimLog(ctx, &t, Delivered), s.trimLog(ctx, &t, Failed))
}

// untilWanted gives the calls their least time in any case, so that a slow store cannot keep every turn from its first.
func untilWanted(ctx context.Context, wanted <-chan struct{}) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		pause.For(ctx, overdueAfter)
		select {
		case <-wanted:
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

// likelyPortion is how many deliveries of the queue's average size make a turn.
func (q *Queue) likelyPortion() int {
	return int(min(deliveriesPerTurn, 1+bytesPerTurn*max(q.Pending, 0)/max(q.PendingBytes, 1)))
}

// portion takes the deliveries for one turn, and says when the first of the rest is due.
func portion(pending []Delivery, most int) (taken []Delivery, restAt time.Time) {
	size := 0
	for i, d := range pending {
		if i == most || size >= bytesPerTurn {
			return slices.Clone(pending[:i]), d.DueAt
		}
		size += len(d.Message.Payload)
	}
	return pending, time.Time{}
}

// trimLog goes by state, since a delivery takes days to fail, and later successes must not push it out.
func (s *Service) trimLog(ctx context.Context, t *turn, state State) error {
	if !slices.ContainsFunc(t.tried, func(d Delivery) bool { return d.State == state }) {
		return nil
	}
	id := t.leased.ID
	old, err := s.Store.FinishedDeliveries(ctx, id, state, logged, removalsAtOnce)
	if err != nil || len(old) == 0 {
		return err
	}
	return s.Store.WriteWebhooks(ctx, func(tx Tx) error {
		tx.Webhook(id)
		for _, number := range old {
			tx.RemoveDelivery(id, number)
		}
		return nil
	})
}

// sendDue stops at the first failure, so that a receiver which is down is not called for its whole queue.
func (s *Service) sendDue(ctx context.Context, t *turn, pending []Delivery) {
	w, began, failed := &t.leased, time.Now(), false
	for _, d := range pending {
		if failed || ctx.Err() != nil || d.DueAt.After(time.Now()) || time.Since(began) > turnFor || s.roster.outdates(w) {
			t.nextAt = earlier(t.nextAt, d.DueAt)
			return
		}
		if s.Barred(w.SpaceID) {
			d.Attempts = append(d.Attempts, Attempt{At: stamp.Now(), Error: "not sent, since the space is banned or reclaimed"})
			d.State, d.DueAt = Failed, time.Time{}
		} else if o := s.call(ctx, w, &d.Message); o.succeeded() || ctx.Err() == nil {
			d.note(o)
			t.outcomes, failed = append(t.outcomes, o), !o.succeeded()
			t.stalled = o.Status == 0 && o.endedAt().Sub(o.At) >= overdueAfter
		} else {
			// The call was cut off before its time was up, so it does not count as an attempt.
			t.nextAt, t.stalled = earlier(t.nextAt, d.DueAt), true
			return
		}
		t.tried, t.nextAt = append(t.tried, d), earlier(t.nextAt, d.DueAt)
	}
}

// settle stores what the turn did, and ends its lease.
func (t *turn) settle(tx Tx) error {
	w, found := tx.Webhook(t.leased.ID)
	q := &w.Queue
	if !found || !q.HeldUntil.Equal(t.leased.Queue.HeldUntil) {
		// The lease ran out, and another worker sends the same deliveries again.
		return nil
	}
	tx.ReplaceDeliveries(t.tried)
	for _, d := range t.tried {
		if d.State != Pending {
			q.Pending--
			q.PendingBytes -= int64(len(d.Message.Payload))
		}
	}
	if q.HeldUntil, q.NextAt = (time.Time{}), t.nextAt; q.Last != t.leased.Queue.Last {
		q.NextAt = stamp.Now()
	}
	// After an edit, the outcomes may be about another receiver.
	if w.Version == t.leased.Version {
		for _, o := range t.outcomes {
			if hopeless := q.note(o); hopeless {
				w.Status = Disabled
				return w.save(tx, change.WebhookDisabled, 0, nil)
			}
		}
	}
	tx.PutWebhook(w)
	return nil
}

// purge removes some deliveries of a deleted webhook, and with the last of them the webhook.
func (s *Service) purge(ctx context.Context, id int64) error {
	left, err := s.Store.Deliveries(ctx, id, "", math.MaxInt64, removalsAtOnce)
	if err != nil {
		return err
	}
	return s.Store.WriteWebhooks(ctx, func(tx Tx) error {
		w, found := tx.Webhook(id)
		for _, d := range left {
			tx.RemoveDelivery(id, d.Number)
		}
		if w.Queue.HeldUntil = (time.Time{}); found && len(left) == removalsAtOnce {
			tx.PutWebhook(w)
		} else {
			tx.RemoveWebhook(id)
		}
		return nil
	})
}
