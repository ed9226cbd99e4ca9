package erasure

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/stamp"
)

const (
	// The second pass comes this long after the first. By then the requests that were running have stored their last,
	// and the other nodes have read the names in the feed, by which they clear their caches.
	settleFor  = time.Minute
	retryAfter = 10 * time.Second
	// idleFor bounds how long an order waits whose node has died.
	idleFor            = time.Hour
	spacesPerClickScan = 10_000
)

// Run erases until ctx ends. Several nodes may work on one order at once.
func (s *Service) Run(ctx context.Context) {
	for {
		wait, err := s.Round(ctx)
		if err != nil && ctx.Err() == nil {
			s.Log.Error("erasing a deleted account or space failed, and will be tried again", "error", err)
			wait = settleFor
		}
		select {
		case <-ctx.Done():
			return
		case <-s.work:
		case <-time.After(wait):
		}
	}
}

// Round makes one pass for each order that is due, and says how long to wait for the next.
func (s *Service) Round(ctx context.Context) (time.Duration, error) {
	orders, err := s.Store.PendingErasures(ctx, page.MaxItems)
	if err != nil {
		return 0, err
	}
	wait, now := idleFor, time.Now()
	if later := slices.IndexFunc(orders, func(o Order) bool { return o.DueAt.After(now) }); later >= 0 {
		wait, orders = orders[later].DueAt.Sub(now), orders[:later]
	}
	// A failure holds up nothing else, but keeps the orders that it concerns from ending.
	clicksLeft, clicksErr := s.eraseClicks(ctx)
	failures, ending := clicksErr, Subjects{}
	for _, o := range orders {
		wait = 0
		err := s.eraseRecords(ctx, o.Subject)
		if err == nil && o.Passes == 0 {
			err = s.countPass(ctx, o.Subject, 1, stamp.Now().Add(settleFor))
		} else if err == nil {
			ending[o.Subject] = true
		}
		if failures = errors.Join(failures, err); ctx.Err() != nil {
			return 0, ctx.Err()
		}
	}
	if len(ending) == 0 {
		return wait, failures
	}
	if whole, err := s.Store.EraseTraces(ctx, ending); err != nil || !whole {
		return retryAfter, errors.Join(failures, err)
	}
	for subject := range ending {
		if subject.Kind == OfAccount || clicksErr == nil && !clicksLeft {
			failures = errors.Join(failures, s.countPass(ctx, subject, 2, time.Time{}))
		} else {
			wait = retryAfter
		}
	}
	return wait, failures
}

// EraseBacklog is for a node that does not Run. Its journal may hold clicks of spaces that were erased while it was away.
func (s *Service) EraseBacklog(ctx context.Context) {
	// The click pipeline reports an engine that does not answer.
	for _, err := s.eraseClicks(ctx); err != nil && pause.For(ctx, settleFor); {
		_, err = s.eraseClicks(ctx)
	}
}

// eraseClicks looks for those of every deleted space, since this node may have been away when one was erased.
func (s *Service) eraseClicks(ctx context.Context) (left bool, err error) {
	for after := int64(0); ; {
		ids, err := s.Store.DeletedSpaces(ctx, after, spacesPerClickScan)
		if err != nil || len(ids) == 0 {
			return left, err
		}
		some, err := s.Stats.EraseSpaces(ctx, ids)
		if err != nil {
			return left, err
		}
		left, after = left || some, ids[len(ids)-1]
	}
}

func (s *Service) eraseRecords(ctx context.Context, of Subject) error {
	if err := s.Store.EraseRows(ctx, of); err != nil {
		return err
	}
	if of.Kind == OfAccount {
		return s.cutTies(ctx, of.ID)
	}
	return errors.Join(s.Store.EraseLinks(ctx, of.ID, s.Quotas.RemoveLink), s.Domains.Release(ctx, of.ID))
}

func (s *Service) cutTies(ctx context.Context, accountID int64) error {
	var elsewhere bool
	err := s.Store.WriteErasures(ctx, func(Prefetch) {}, func(tx Tx) error {
		elsewhere = tx.OrderedElsewhere(Subject{OfAccount, accountID})
		return nil
	})
	if err != nil {
		return err
	}
	for {
		t, err := s.nextTies(ctx, accountID)
		if elsewhere {
			// Only the region that said which spaces go with the account may delete any.
			t.spaceIDs = nil
		}
		if err != nil || len(t.spaceIDs)+len(t.identities) == 0 {
			return err
		}
		err = s.Store.WriteErasures(ctx, t.want, func(tx Tx) error {
			t.cut(tx, access.Caller{})
			return nil
		})
		if err != nil {
			return err
		}
	}
}

// countPass does nothing if another node was first, or if a late write of another region has begun the order anew.
// A zero next ends the order.
func (s *Service) countPass(ctx context.Context, of Subject, passes int64, next time.Time) error {
	return s.Store.WriteErasures(ctx, func(Prefetch) {}, func(tx Tx) error {
		if stored, _ := tx.Erasure(of); stored.Passes != passes-1 {
			return nil
		}
		switch tx.PutErasure(Order{Subject: of, Passes: passes, DueAt: next}); {
		case !next.IsZero():
		case of.Kind == OfSpace:
			tx.Record(change.Change{Kind: change.SpaceErased, ID: of.ID, SpaceID: of.ID, Merged: tx.OrderedElsewhere(of)})
		default:
			tx.Record(change.Change{Kind: change.AccountErased, ID: of.ID, Merged: tx.OrderedElsewhere(of)})
		}
		return nil
	})
}
