package space

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/text"
)

// Every answer about a space lists its owners. Other members have no limit.
const maxOwners = 1000

var errTooManyOwners = fault.Field("role", fmt.Sprintf("the space has %d owners, which is the limit", maxOwners))

// SetMember adds an account to the space, or changes its role there.
func (s *Service) SetMember(ctx context.Context, caller access.Caller, ref access.SpaceRef, accountID int64, role access.Role) (m Member, err error) {
	id, err := s.target(ctx, caller, ref)
	if err != nil {
		return m, err
	}
	if err := role.Check(); err != nil {
		return m, err
	}
	if _, err := account.Find(ctx, s.Accounts, accountID); err != nil {
		return m, err
	}
	err = s.Store.WriteSpaces(ctx, wantMember(id, accountID), func(tx Tx) error {
		joined, err := managed(tx, caller, id)
		if err != nil {
			return err
		}
		var found bool
		if m, found = tx.Member(id, accountID); !found {
			m = Member{SpaceID: id, AccountID: accountID, CreatedAt: stamp.Now()}
		} else if m.Role == role {
			return nil
		}
		m.Role = role
		switch setOwner(tx, &joined, accountID, role == access.Owner); {
		case len(joined.Owners) == 0:
			return fault.New(fault.Conflict, "last_owner",
				"the space would have no owner; name another first, or leave it, which reclaims it").On("role")
		case len(joined.Owners) > maxOwners:
			return errTooManyOwners
		}
		tx.PutMember(m)
		tx.Record(joined.memberChange(change.MemberSet, caller, accountID))
		return nil
	})
	return m, err
}

// RemoveMember takes an account out of the space. If it was the last owner, the space is reclaimed.
func (s *Service) RemoveMember(ctx context.Context, caller access.Caller, ref access.SpaceRef, accountID int64) (reclaimed bool, err error) {
	return s.remove(ctx, caller, ref, accountID, true)
}

// RemoveUnlessLast is like RemoveMember, but refuses to reclaim the space.
func (s *Service) RemoveUnlessLast(ctx context.Context, caller access.Caller, ref access.SpaceRef, accountID int64) error {
	_, err := s.remove(ctx, caller, ref, accountID, false)
	return err
}

func (s *Service) remove(ctx context.Context, caller access.Caller, ref access.SpaceRef, accountID int64, mayReclaim bool) (reclaimed bool, err error) {
	id, err := s.leaving(ctx, caller, ref, accountID)
	if err != nil {
		return false, err
	}
	err = s.Store.WriteSpaces(ctx, wantMember(id, accountID), func(tx Tx) error {
		left, err := live(tx, id)
		if !caller.Is(accountID) {
			left, err = managed(tx, caller, id)
		}
		if err != nil {
			return err
		}
		if _, found := tx.Member(id, accountID); !found {
			return errNoMember(accountID)
		}
		tx.RemoveMember(id, accountID)
		tx.Record(left.memberChange(change.MemberRemoved, caller, accountID))
		// Regions can leave a space without owners, and then another member's leaving must not close it.
		last := left.OwnedOnlyBy(accountID)
		setOwner(tx, &left, accountID, false)
		if last && !mayReclaim {
			return fault.New(fault.Conflict, "last_owner", "the account is the last owner, so removing it would reclaim the space")
		}
		if reclaimed = last; reclaimed {
			reclaim(tx, &left, caller)
		}
		return nil
	})
	return reclaimed, err
}

// AccountNamed finds a username's account for an owner who is about to change the space's members, or for its holder.
func (s *Service) AccountNamed(ctx context.Context, caller access.Caller, ref access.SpaceRef, username string) (int64, error) {
	ids, err := account.IDsOf(ctx, s.Accounts, []string{username})
	if err == nil {
		_, err = s.leaving(ctx, caller, ref, ids[0])
	}
	if err == nil && ids[0] == 0 {
		err = fault.New(fault.NotFound, "account_not_found", fmt.Sprintf("no account has the username %q", text.Excerpt(username)))
	}
	return ids[0], err
}

// leaving lets anyone leave, whatever their role.
func (s *Service) leaving(ctx context.Context, caller access.Caller, ref access.SpaceRef, accountID int64) (int64, error) {
	if !caller.Is(accountID) {
		return s.target(ctx, caller, ref)
	}
	found, _, err := s.find(ctx, caller, ref)
	if err != nil {
		return 0, err
	}
	return found.ID, nil
}

func wantMember(spaceID, accountID int64) func(Prefetch) {
	return func(p Prefetch) {
		p.WantSpace(spaceID)
		p.WantMember(spaceID, accountID)
	}
}

func setOwner(tx Tx, s *Space, accountID int64, owns bool) {
	at, owned := slices.BinarySearch(s.Owners, accountID)
	if owns == owned {
		return
	}
	// The list is shared with the record as it was, which an undo goes back to.
	if owners := slices.Clone(s.Owners); owns {
		s.Owners = slices.Insert(owners, at, accountID)
	} else {
		s.Owners = slices.Delete(owners, at, at+1)
	}
	s.UpdatedAt = stamp.Now()
	tx.PutSpace(*s)
}

// reclaim frees the handle and closes the space for good. Its links keep their codes.
func reclaim(tx Tx, s *Space, caller access.Caller) {
	for _, accountID := range tx.OtherMembers(s.ID) {
		tx.RemoveMember(s.ID, accountID)
		tx.Record(s.memberChange(change.MemberRemoved, caller, accountID))
	}
	s.ReclaimedAt = s.UpdatedAt
	tx.PutSpace(*s)

	handle, _ := tx.BindingOf(name.Handles.ID, s.ID)
	handle.ReleasedAt = s.ReclaimedAt
	tx.ReplaceBinding(handle)

	standing := tx.Standing(s.ID)
	standing.Reclaimed = true
	tx.PutStanding(standing)

	c := s.change(change.SpaceReclaimed, caller.AccountID)
	c.Names = []string{handle.Label()}
	tx.Record(c)
}

func (s *Space) memberChange(kind change.Kind, caller access.Caller, accountID int64) change.Change {
	c := s.change(kind, caller.AccountID)
	c.AccountID = accountID
	return c
}

// Members lists the accounts in a space, for anyone in it.
func (s *Service) Members(ctx context.Context, caller access.Caller, ref access.SpaceRef, request page.Request) (page.Of[Member], error) {
	found, _, err := s.find(ctx, caller, ref)
	if err != nil {
		return page.Of[Member]{}, err
	}
	return page.Filtered(request,
		func(after int64, limit int) ([]Member, error) { return s.Store.Members(ctx, found, after, limit) },
		func(m *Member) (int64, bool) { return m.AccountID, true })
}

// Member gives one account's place in a space, for anyone in it.
func (s *Service) Member(ctx context.Context, caller access.Caller, ref access.SpaceRef, accountID int64) (Member, error) {
	found, _, err := s.find(ctx, caller, ref)
	if err != nil {
		return Member{}, err
	}
	next, err := s.Store.Members(ctx, found, accountID-1, 1)
	if err != nil || len(next) == 0 || next[0].AccountID != accountID {
		return Member{}, cmp.Or(err, errNoMember(accountID))
	}
	return next[0], nil
}

// UsernameOf lets the members of a space know each other. It is empty for an account that has none, or is deleted.
func (s *Service) UsernameOf(ctx context.Context, m *Member) (string, error) {
	a, err := s.Accounts.Account(ctx, m.AccountID)
	if err != nil || a == nil {
		return "", err
	}
	return a.Username, nil
}

func errNoMember(accountID int64) error {
	return fault.New(fault.NotFound, "member_not_found", fmt.Sprintf("the account %d is not in the space", accountID))
}
