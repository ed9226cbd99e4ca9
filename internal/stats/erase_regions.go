package stats

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/stamp"
)

// eraseEverywhere erases by time, since the regions hear of it at different moments and must keep the same clicks.
func (s *Service) eraseEverywhere(ctx context.Context, linkID int64) error {
	defer s.wake()
	return s.InTurn(ctx, func(ctx context.Context) error {
		before := stamp.Now().Add(time.Microsecond)
		return s.recountErased(ctx, linkID, func() error {
			if err := s.Warehouse.BeginErasureBefore(ctx, linkID, before, false); err != nil {
				return err
			}
			return s.Announce(ctx, linkID, before)
		})
	})
}

// Repeat carries out an erasure that another region or node has announced. If that was in this very warehouse, the
// imported clicks are spared, since those that it has now came later. Without recount the link's counter stays.
func (s *Service) Repeat(ctx context.Context, e click.Erasure, sameWarehouse, recount bool) error {
	defer s.wake()
	return s.InTurn(ctx, func(ctx context.Context) error {
		begin := func() error { return s.Warehouse.BeginErasureBefore(ctx, e.LinkID, e.Before, sameWarehouse) }
		if recount {
			return s.recountErased(ctx, e.LinkID, begin)
		}
		if err := s.Pipeline.Level(ctx, begin); err != nil {
			return err
		}
		return s.Warehouse.FinishErasure(ctx, e.LinkID)
	})
}
