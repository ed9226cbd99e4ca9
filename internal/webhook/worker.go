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
	turnFor, leaseFor = 10 * time.Second, time.Minute
	deliveriesPerTurn = 64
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
}

// serve takes a turn with a webhook, unless another node has been quicker.
func (s *Service) serve(ctx context.Context, id int64) error {
	var t turn
	err := s.Store.WriteWebhooks(ctx, func(tx Tx) error {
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
		return err
	case t.leased.ID == 0:
		// A clock that was set back could otherwise have this tried without a break.
		pause.For(ctx, 10*time.Millisecond)
		return nil
	case t.leased.Status == Deleted:
		return s.purge(ctx, id)
	}
	// A stop must not keep the lease, or lose what the turn has done.
	lasting := context.WithoutCancel(ctx)
	pending, err := s.Store.PendingDeliveries(lasting, id, deliveriesPerTurn+1)
	if err != nil {
		return err
	}
	s.sendDue(ctx, &t, pending)
	if err := s.Store.WriteWebhooks(lasting, t.settle); err != nil {
		return err
	}
	return cmp.Or(s.trimLog(ctx, &t, Delivered), s.trimLog(ctx, &t, Failed))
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
	for i, d := range pending {
		if failed || i == deliveriesPerTurn || d.DueAt.After(time.Now()) || time.Since(began) > turnFor || s.roster.outdates(w) {
			t.nextAt = earlier(t.nextAt, d.DueAt)
			return
		}
		if s.Barred(w.SpaceID) {
			d.Attempts = append(d.Attempts, Attempt{At: stamp.Now(), Error: "not sent, since the space is banned or reclaimed"})
			d.State, d.DueAt = Failed, time.Time{}
		} else if o := s.call(ctx, w, &d.Message); o.succeeded() || ctx.Err() == nil {
			d.note(o)
			t.outcomes, failed = append(t.outcomes, o), !o.succeeded()
		} else {
			// The stop cut the call off, which is not the receiver's fault.
			t.nextAt = earlier(t.nextAt, d.DueAt)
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
