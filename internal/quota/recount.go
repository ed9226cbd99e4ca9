package quota

import (
	"context"
	"log/slog"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
)

const (
	// hearingTime lets the other nodes, which read the feed five times a second, begin to count.
	hearingTime = time.Second
	// A second recount finds the links of a node that heard late, or whose transaction was stuck.
	recountAfter = 2 * time.Minute
)

// beginCounting returns once the counts of links are true. It takes up where an earlier try broke off.
func (s *Service) beginCounting(ctx context.Context) error {
	if counting, err := s.store.QuotaCounting(ctx); err != nil || counting.Recounts > 0 {
		return err
	}
	err := s.store.WriteQuotas(ctx, func(tx Tx) error {
		if !tx.QuotaCounting().Begun {
			tx.PutQuotaCounting(Counting{Begun: true})
			tx.Record(change.Change{Kind: CountingBegun})
		}
		return nil
	})
	if err != nil {
		return err
	}
	if s.countsLinks.Store(true); s.store.CatchUp() != nil {
		time.Sleep(hearingTime)
		s.recountAt.Store(time.Now().Add(recountAfter).Unix())
	}
	return s.scan(ctx, func() error { return s.recount(ctx) })
}

// recount holds up no write while it reads: a count's error stays the same as links are added to it.
func (s *Service) recount(ctx context.Context) error {
	before, err := s.store.QuotaCounting(ctx)
	if err != nil {
		return err
	}
	miscounts, err := s.store.Miscounts(ctx, DayOf(time.Now()))
	if err != nil {
		return err
	}
	return s.store.WriteQuotas(ctx, func(tx Tx) error {
		if tx.QuotaCounting() != before {
			return nil // Another node has made the same corrections.
		}
		for _, m := range miscounts {
			tx.WantQuotaCount(m.Counter)
		}
		for _, m := range miscounts {
			if count := tx.QuotaCount(m.Counter).on(m.Day); count.Day == m.Day {
				count.Used += m.Used
				tx.PutQuotaCount(count)
			}
		}
		tx.PutQuotaCounting(Counting{Begun: true, Recounts: before.Recounts + 1})
		return nil
	})
}

func (s *Service) scan(ctx context.Context, read func() error) error {
	select {
	case s.scanning <- struct{}{}:
		defer func() { <-s.scanning }()
		return read()
	case <-ctx.Done():
		return fault.Outage("canceled", "the request ended while links were being counted", ctx.Err())
	}
}

// Run hands back idle leases, and makes the second recount, until ctx ends.
func (s *Service) Run(ctx context.Context, log *slog.Logger) {
	ticks := time.NewTicker(leaseIdleTime)
	defer ticks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticks.C:
			if err := s.handBack(ctx, now.Add(-leaseIdleTime)); err != nil && ctx.Err() == nil {
				log.Warn("some unused API calls will count against their quotas", "error", err)
			}
			if s.boundsLinks.Swap(false) {
				if err := s.beginCounting(ctx); err != nil && ctx.Err() == nil {
					log.Warn("cannot begin to count links for now", "error", err)
					s.boundsLinks.Store(true)
				}
			}
			if due := s.recountAt.Load(); due != 0 && now.Unix() >= due {
				s.recountAt.Store(0)
				if err := s.scan(ctx, func() error { return s.recount(ctx) }); err != nil && ctx.Err() == nil {
					log.Warn("cannot check the counts of links for now", "error", err)
					s.recountAt.Store(now.Add(recountAfter).Unix())
				}
			}
		}
	}
}
