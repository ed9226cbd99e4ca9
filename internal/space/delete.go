package space

import (
	"context"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/stamp"
)

// ToDelete returns the ID of a space that the caller asks to delete. CheckDeletion has the last word on that.
func (s *Service) ToDelete(ctx context.Context, caller access.Caller, ref access.SpaceRef) (int64, error) {
	if caller.Admin {
		return s.resolve(ctx, caller, ref)
	}
	return s.Enter(ctx, caller, ref, access.Owner)
}

// CheckDeletion refuses a banned space's owners, since a ban keeps what it was for. An administrator may also delete
// a space that was reclaimed, as its data is still there.
func CheckDeletion(stored *Space, caller access.Caller) error {
	switch {
	case stored.Handle == "":
		return errNotFound
	case caller.Admin:
		return nil
	case !stored.ReclaimedAt.IsZero():
		return errNotFound
	case !caller.Vouched && !stored.ownedBy(caller.AccountID):
		return errRole(access.Owner)
	case stored.Flags.Has(Banned):
		return errBanned
	}
	return nil
}

// OwnedOnlyBy reports whether the space would have no owner without the account.
func (s *Space) OwnedOnlyBy(accountID int64) bool {
	return len(s.Owners) == 1 && s.Owners[0] == accountID
}

// Remove reclaims a locked space, and leaves of its record only the ID and the times.
func Remove(tx Tx, s Space, caller access.Caller) {
	s.UpdatedAt = stamp.Now()
	if s.ReclaimedAt.IsZero() {
		for _, owner := range s.Owners {
			tx.RemoveMember(s.ID, owner)
			tx.Record(s.memberChange(change.MemberRemoved, caller, owner))
		}
		reclaim(tx, &s, caller)
	}
	tx.PutSpace(Space{ID: s.ID, CreatedAt: s.CreatedAt, UpdatedAt: s.UpdatedAt, ReclaimedAt: s.ReclaimedAt})
	tx.ReplaceBinding(name.Binding{Key: name.Key{NamespaceID: name.Handles.ID}, ID: s.ID, ReleasedAt: s.ReclaimedAt})
	tx.Record(s.change(change.SpaceDeleted, caller.AccountID))
}

// Desert takes a deleted account out of a space. If it was the last owner, the space is removed.
func Desert(tx Tx, id, accountID int64, caller access.Caller) (removed bool) {
	s, err := live(tx, id)
	if err == nil && s.OwnedOnlyBy(accountID) {
		Remove(tx, s, caller)
		return true
	}
	if _, found := tx.Member(id, accountID); found {
		tx.RemoveMember(id, accountID)
		tx.Record(s.memberChange(change.MemberRemoved, caller, accountID))
		setOwner(tx, &s, accountID, false)
	}
	return false
}
