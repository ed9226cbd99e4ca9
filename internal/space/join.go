package space

import (
	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/stamp"
)

// Join lets an invited account in, if the inviter still manages the space. It never lowers a role.
func Join(tx Tx, inviter access.Caller, spaceID, accountID int64, role access.Role) error {
	joined, err := managed(tx, inviter, spaceID)
	if err != nil {
		return err
	}
	m, found := tx.Member(spaceID, accountID)
	if !found {
		m = Member{SpaceID: spaceID, AccountID: accountID, CreatedAt: stamp.Now()}
	} else if m.Role.Covers(role) {
		return nil
	}
	if m.Role = role; role == access.Owner && len(joined.Owners) >= maxOwners {
		return fault.New(fault.Conflict, "too_many_owners", "the space has as many owners as it can have")
	}
	setOwner(tx, &joined, accountID, role == access.Owner)
	tx.PutMember(m)
	tx.Record(joined.memberChange(change.MemberSet, inviter, accountID))
	return nil
}
