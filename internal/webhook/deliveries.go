package webhook

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/text"
	"github.com/jaunt/jaunt/internal/wake"
)

// Deliveries lists the newest first. An empty state means any.
func (s *Service) Deliveries(ctx context.Context, caller access.Caller, id int64, state State, request page.Request) (found page.Of[Delivery], err error) {
	if _, err := s.Get(ctx, caller, id); err != nil {
		return found, err
	}
	if !slices.Contains([]State{"", Pending, Delivered, Failed}, state) {
		return found, fault.Field("status", fmt.Sprintf("status must be pending, delivered or failed, not %q", text.Excerpt(string(state))))
	}
	below := int64(math.MaxInt64)
	limit, err := page.Open(request, &below)
	if err != nil {
		return found, err
	}
	if found.Items, err = s.Store.Deliveries(ctx, id, state, below, limit+1); len(found.Items) > limit {
		found.Items, found.Next = found.Items[:limit], page.Cursor(found.Items[limit-1].Number)
	}
	return found, err
}

// Test queues an event that means nothing.
func (s *Service) Test(ctx context.Context, caller access.Caller, id int64) (Delivery, error) {
	return s.queueOne(ctx, caller, id, func(_ Tx, w *Webhook) (Message, error) {
		return newMessage(testEvent, stamp.Now(), changeData{ID: id, Space: w.SpaceID, Actor: caller.AccountID})
	})
}

// Replay queues a delivery's message again, as a new delivery.
func (s *Service) Replay(ctx context.Context, caller access.Caller, id, number int64) (Delivery, error) {
	return s.queueOne(ctx, caller, id, func(tx Tx, _ *Webhook) (Message, error) {
		d, found := tx.Delivery(id, number)
		if !found {
			return Message{}, fault.New(fault.NotFound, "delivery_not_found", fmt.Sprintf("the webhook's log has no delivery %d", number))
		}
		return d.Message, nil
	})
}

func (s *Service) queueOne(ctx context.Context, caller access.Caller, id int64, message func(Tx, *Webhook) (Message, error)) (queued Delivery, err error) {
	defer wake.Up(s.work)
	err = s.manage(ctx, caller, id, func(tx Tx, w *Webhook) error {
		return receipt.Once(ctx, tx, &queued, func() error {
			m, err := message(tx, w)
			if err != nil {
				return err
			}
			var room bool
			if queued, room = w.enqueue(tx, m, stamp.Now()); !room {
				return fault.New(fault.Conflict, "webhook_queue_full", fmt.Sprintf("the webhook's queue is at its limit of %d MiB", maxQueuedBytes>>20))
			}
			// Whoever asks has probably mended the receiver.
			w.Queue.RestUntil = time.Time{}
			tx.PutWebhook(*w)
			return nil
		})
	})
	return queued, err
}
