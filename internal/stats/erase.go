package stats

import (
	"cmp"
	"context"

	"golang.org/x/text/unicode/norm"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/text"
)

// Erase removes a link's clicks from the warehouse, the summaries, the archives and its counter. Once the first of
// those is done, Keep sees to the rest if this call fails or the process dies. The warehouse only hides
// them here, and Keep removes them.
func (s *Service) Erase(ctx context.Context, caller access.Caller, at link.Address) error {
	linkID, err := s.erasable(ctx, caller, at)
	if err != nil {
		return err
	}
	defer s.wake()
	return unlessAbandoned(ctx, s.inTurn(ctx, func() error {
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

// erasable also finds a deleted link, whose clicks still count for its space.
func (s *Service) erasable(ctx context.Context, caller access.Caller, at link.Address) (int64, error) {
	l, absent := s.Links.Find(ctx, caller, at, access.Editor)
	if !fault.Is(absent, fault.NotFound) || text.Line("code", at.Code, code.MaxBytes) != nil {
		return l.ID, absent
	}
	home, err := s.Domains.Named(at.Domain)
	if err != nil {
		return 0, absent
	}
	l, found, err := s.Store.LinkByCode(ctx, home.ID, norm.NFC.String(at.Code))
	if err != nil || !found {
		return 0, cmp.Or(err, absent)
	}
	if _, err = s.Guard.Enter(ctx, caller, access.SpaceRef{ID: l.SpaceID}, access.Editor); fault.Is(err, fault.NotFound) {
		return 0, absent
	}
	return l.ID, err
}

// resumeErasure counts afresh, because clicks may have come since the warehouse was cleared.
func (s *Service) resumeErasure(ctx context.Context, linkID int64) error {
	err := s.Pipeline.Level(ctx, func() error {
		count, err := s.Warehouse.CountSinceErasure(ctx, linkID)
		if err != nil {
			return err
		}
		return s.Store.SetCount(ctx, count)
	})
	if err != nil {
		return err
	}
	return s.Warehouse.FinishErasure(ctx, linkID)
}
