package stats

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/text/unicode/norm"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
)

// Erase removes a link's clicks from the warehouse, the summaries, the archives and its counter. Once the first of
// those is done, Keep sees to the rest if this call fails or the process dies. The warehouse only hides
// them here, and Keep removes them. formerID is 0, or names a deleted link that had the code before.
func (s *Service) Erase(ctx context.Context, caller access.Caller, at link.Address, formerID int64) error {
	holder, err := s.Links.FindEvenDeleted(ctx, caller, at, access.Editor)
	if err != nil {
		return err
	}
	linkID := cmp.Or(formerID, holder.ID)
	if linkID != holder.ID {
		former, err := s.linkOf(ctx, holder.SpaceID, formerID)
		if err != nil {
			return err
		}
		if former.DomainID != holder.DomainID || former.Code != norm.NFC.String(at.Code) {
			return fault.Field("link_id", fmt.Sprintf("the code of link %d is %q, or on another domain", formerID, former.Code))
		}
	}
	if s.Announce != nil {
		return unlessAbandoned(ctx, s.eraseEverywhere(ctx, linkID))
	}
	defer s.wake()
	return unlessAbandoned(ctx, s.InTurn(ctx, func(ctx context.Context) error {
		err := s.Pipeline.Level(ctx, func() error {
			if err := s.Warehouse.BeginErasure(ctx, linkID); err != nil {
				return err
			}
			return s.Store.SetCount(ctx, click.Count{LinkID: linkID})
		})
		if err != nil {
			return err
		}
		return s.Warehouse.FinishErasure(ctx, linkID)
	}))
}

// resumeErasure counts afresh, because clicks may have come since the warehouse was cleared.
func (s *Service) resumeErasure(ctx context.Context, linkID int64) error {
	return s.recountErased(ctx, linkID, func() error { return nil })
}

// recountErased runs begin, and then finishes the link's erasure with the clicks that the warehouse still shows.
func (s *Service) recountErased(ctx context.Context, linkID int64, begin func() error) error {
	err := s.Pipeline.Level(ctx, func() error {
		if err := begin(); err != nil {
			return err
		}
		count, err := s.Warehouse.CountSinceErasure(ctx, linkID)
		if err != nil {
			return err
		}
		return s.Store.SetCount(ctx, count)
	})
	if err == nil {
		err = s.countImported(ctx, []int64{linkID})
	}
	if err != nil {
		return err
	}
	return s.Warehouse.FinishErasure(ctx, linkID)
}

// EraseSpaces removes the clicks of deleted spaces from this node's warehouse. A shared one deletes them in the
// background, and may have some left.
func (s *Service) EraseSpaces(ctx context.Context, spaceIDs []int64) (left bool, err error) {
	// This brings in the clicks that still wait in the journal.
	if err = s.Pipeline.Level(ctx, func() error { return nil }); s.Shared != nil && err == nil {
		return s.Warehouse.EraseSpaces(ctx, spaceIDs)
	}
	erased := false
	// Each step is a turn of its own.
	for more := true; more && err == nil; erased = erased || more {
		err = s.InTurn(ctx, func(ctx context.Context) (err error) {
			more, err = s.Warehouse.EraseSpaces(ctx, spaceIDs)
			return err
		})
	}
	if !erased {
		return false, err
	}
	return false, cmp.Or(err, s.InTurn(ctx, s.Local.SweepTexts))
}

// Flush brings the store's counts of clicks up to date.
func (s *Service) Flush(ctx context.Context) error { return s.Pipeline.Flush(ctx) }
