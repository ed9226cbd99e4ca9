package erasure

import (
	"context"
	"fmt"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/stamp"
)

func (s *Service) DeleteSpace(ctx context.Context, caller access.Caller, ref access.SpaceRef) error {
	id, err := s.Spaces.ToDelete(ctx, caller, ref)
	if err != nil {
		return err
	}
	return s.Store.WriteErasures(ctx, func(p Prefetch) { p.WantSpace(id) }, func(tx Tx) error {
		stored, _ := tx.Space(id)
		if err := space.CheckDeletion(&stored, caller); err != nil {
			return err
		}
		space.Remove(tx, stored, caller)
		order(tx, OfSpace, id)
		return nil
	})
}

// DeleteAccount also deletes the spaces of which the account is the last owner.
func (s *Service) DeleteAccount(ctx context.Context, caller access.Caller, id int64) error {
	if err := s.eachDoomedSpace(ctx, caller, id, func(*space.Space) error { return nil }); err != nil {
		return err
	}
	t, err := s.nextTies(ctx, id)
	if err != nil {
		return err
	}
	return s.Store.WriteErasures(ctx, t.want, func(tx Tx) error {
		if err := account.Remove(tx, id, caller.AccountID); err != nil {
			return err
		}
		t.cut(tx, caller)
		order(tx, OfAccount, id)
		return nil
	})
}

func order(tx Tx, kind Kind, id int64) {
	tx.PutErasure(Order{Subject: Subject{kind, id}, DueAt: stamp.Now()})
}

// eachDoomedSpace checks that the caller may delete the account, and visits the spaces that would go with it.
func (s *Service) eachDoomedSpace(ctx context.Context, caller access.Caller, id int64, visit func(*space.Space) error) error {
	if err := account.CheckDeletion(caller, id); err != nil {
		return err
	}
	if _, err := account.Find(ctx, s.Accounts, id); err != nil {
		return err
	}
	for after := int64(0); ; {
		spaces, err := s.Store.SpacesAfter(ctx, id, "", after, page.MaxItems)
		for i := 0; i < len(spaces) && err == nil; i++ {
			joined := &spaces[i]
			switch after = joined.ID; {
			case !joined.OwnedOnlyBy(id):
			case joined.Flags.Has(space.Banned) && !caller.Admin:
				err = fault.New(fault.Forbidden, "space_banned", fmt.Sprintf(
					"the account is the last owner of the banned space %d, so only an administrator may delete it", joined.ID))
			default:
				err = visit(joined)
			}
		}
		if err != nil || len(spaces) < page.MaxItems {
			return err
		}
	}
}

// ties are one batch of an account's memberships and identities.
type ties struct {
	accountID  int64
	spaceIDs   []int64
	identities []account.Identity
}

func (s *Service) nextTies(ctx context.Context, accountID int64) (t ties, err error) {
	t.accountID = accountID
	if t.spaceIDs, err = s.Store.SpaceIDs(ctx, accountID, Batch); err == nil {
		t.identities, err = s.Store.IdentitiesOf(ctx, accountID, account.Login{}, Batch)
	}
	return t, err
}

func (t *ties) want(p Prefetch) {
	for _, id := range t.spaceIDs {
		p.WantSpace(id)
		p.WantMember(id, t.accountID)
	}
}

func (t *ties) cut(tx Tx, caller access.Caller) {
	for _, id := range t.spaceIDs {
		if space.Desert(tx, id, t.accountID, caller) {
			order(tx, OfSpace, id)
		}
	}
	for _, seen := range t.identities {
		if held, _ := tx.Identity(seen.Login); held.AccountID == t.accountID {
			tx.RemoveIdentity(seen.Login)
		}
	}
}
