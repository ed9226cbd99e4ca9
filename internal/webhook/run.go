package webhook

import (
	"context"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/pause"
)

const (
	// pollEvery finds retries that have come due, and what other nodes have left.
	pollEvery = time.Second
	// maxWorkers is the most receivers that a node calls at once.
	maxWorkers = 512
)

// Run delivers until ctx ends. While there is no webhook, it sleeps.
func (s *Service) Run(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	workers.Go(func() { s.keepQueueingClicks(ctx) })
	busy, finished := map[int64]bool{}, make(chan int64, maxWorkers)
	for {
		unpacked, err := s.unpack(ctx)
		s.warn(ctx, "cannot queue events for webhooks", err)
		if unpacked && err == nil {
			raise(s.work)
		}
		due, dueErr := s.Store.DueWebhooks(ctx, time.Now(), maxWorkers)
		s.warn(ctx, "cannot find the webhooks that are due", dueErr)
		for _, id := range due {
			if !busy[id] && len(busy) < maxWorkers {
				busy[id] = true
				workers.Go(func() {
					if err := s.serve(ctx, id); err != nil {
						s.warn(ctx, "cannot work through a webhook's queue", err)
						pause.For(ctx, pollEvery)
					}
					finished <- id
				})
			}
		}
		var poll <-chan time.Time
		if err != nil || dueErr != nil || !s.isIdle(ctx) {
			poll = time.After(pollEvery)
		}
		select {
		case <-ctx.Done():
			return
		case id := <-finished:
			for delete(busy, id); len(finished) > 0; {
				delete(busy, <-finished)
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
