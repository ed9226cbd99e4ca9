package webhook

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/wake"
)

// pollEvery finds retries that have come due, turns that are overdue, and what other nodes have left.
const pollEvery = time.Second

// Run delivers until ctx ends. While there is no webhook, it sleeps.
func (s *Service) Run(ctx context.Context) {
	d := newDispatcher(s)
	defer d.workers.Wait()
	for {
		unpacked, err := s.unpack(ctx)
		s.warn(ctx, "cannot queue events for webhooks", err)
		if unpacked && err == nil {
			wake.Up(s.work)
		}
		dueErr := d.dispatch(ctx)
		s.warn(ctx, "cannot find the webhooks that are due", dueErr)
		var poll <-chan time.Time
		if err != nil || dueErr != nil || !s.isIdle(ctx) {
			poll = time.After(pollEvery)
		}
		select {
		case <-ctx.Done():
			return
		case e := <-d.ended:
			for d.release(e); len(d.ended) > 0; {
				d.release(<-d.ended)
			}
		case <-s.work:
		case <-poll:
		}
	}
}

// isIdle reports whether there is no webhook, not even a deleted one whose deliveries are left.
func (s *Service) isIdle(ctx context.Context) bool {
	if !s.roster.isEmpty() {
		return false
	}
	left, err := s.Store.WebhooksAfter(ctx, 0, 0, 1)
	return err == nil && len(left) == 0
}

func (s *Service) warn(ctx context.Context, message string, err error) {
	if err != nil && ctx.Err() == nil && s.warnings.Open(time.Now(), time.Minute) {
		s.Log.Warn(message, "error", err)
	}
}
