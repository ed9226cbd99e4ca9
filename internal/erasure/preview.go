package erasure

import (
	"context"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/space"
)

// Contents counts what a space holds. Links leaves out deleted ones, and Clicks those of bots.
type Contents struct{ Links, Clicks, Domains, Members int64 }

// SpaceLoss is what deleting a space would lose.
type SpaceLoss struct {
	ID     int64
	Handle string
	Contents
}

// AccountLoss is what deleting an account would lose.
type AccountLoss struct {
	Keys, Identities int64
	// SpaceCount counts the spaces of which it is the last owner, and Spaces holds the first page.MaxItems of them.
	SpaceCount int64
	Spaces     []SpaceLoss
}

// PreviewSpace changes nothing, and refuses whom DeleteSpace would.
func (s *Service) PreviewSpace(ctx context.Context, caller access.Caller, ref access.SpaceRef) (SpaceLoss, error) {
	id, err := s.Spaces.ToDelete(ctx, caller, ref)
	if err != nil {
		return SpaceLoss{}, err
	}
	stored, err := s.Store.SpaceRecord(ctx, id)
	if err == nil {
		err = space.CheckDeletion(&stored, caller)
	}
	if err != nil {
		return SpaceLoss{}, err
	}
	s.countLatestClicks(ctx)
	return s.lossOf(ctx, &stored)
}

// PreviewAccount changes nothing, and refuses whom DeleteAccount would.
func (s *Service) PreviewAccount(ctx context.Context, caller access.Caller, id int64) (loss AccountLoss, err error) {
	err = s.eachDoomedSpace(ctx, caller, id, func(doomed *space.Space) error {
		if loss.SpaceCount++; loss.SpaceCount == 1 {
			s.countLatestClicks(ctx)
		} else if loss.SpaceCount > page.MaxItems {
			return nil
		}
		one, err := s.lossOf(ctx, doomed)
		loss.Spaces = append(loss.Spaces, one)
		return err
	})
	if err == nil {
		loss.Keys, loss.Identities, err = s.Store.AccountContents(ctx, id)
	}
	return loss, err
}

// countLatestClicks may fail, since counts that are a few seconds old still make a useful preview.
func (s *Service) countLatestClicks(ctx context.Context) { _ = s.Stats.Flush(ctx) }

func (s *Service) lossOf(ctx context.Context, doomed *space.Space) (SpaceLoss, error) {
	contents, err := s.Store.SpaceContents(ctx, doomed)
	return SpaceLoss{ID: doomed.ID, Handle: doomed.Handle, Contents: contents}, err
}
