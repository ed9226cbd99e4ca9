package merge

import (
	"slices"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	membersTable = "members"
	// ownership is stamped when an account begins or ceases to own the space. It says so if the account was deleted.
	ownership, deserted = "ownership", "deserted"
)

func memberRef(spaceID, accountID int64) region.Ref {
	return region.Ref{Kind: "member", Key: JoinKey(text(accountID), text(spaceID))}
}

func memberIDs(key string) (spaceID, accountID int64) {
	first, second := cutKey(key)
	return number(second), number(first)
}

// roleOf is empty for an account that has left.
func roleOf(r *region.Record) access.Role {
	if v := r.Values(); v[gone] == "" {
		return access.Role(v["role"])
	}
	return ""
}

func memberKind() *kind {
	return &kind{
		name: "member", table: membersTable, fresh: true,
		describe: func(_ string, v region.Values) { v[ownership] = flag(v["role"] == string(access.Owner)) },
		remove: func(m *merger, r *region.Record, at region.Stamp) {
			if _, accountID := memberIDs(r.Key); m.tx.Table(accountsTable).Get(text(accountID)) == nil {
				r.Set(ownership, deserted, at)
			} else if r.Fields[ownership].Value == region.On {
				r.Set(ownership, "", at)
			}
			r.Set(gone, region.On, at)
		},
		created: (*merger).passOn,
		show: func(m *merger, r *region.Record) {
			spaceID, accountID := memberIDs(r.Key)
			if of := m.load(spaceRef(spaceID)); of.Fields[member(everOwners, text(accountID))].Value != "" {
				m.show(of.Ref)
			}
			m.placeMember(spaceID, accountID)
		},
	}
}

// ownersAmong picks a space's owners. If all have gone, the last to go stays as its caretaker.
func (m *merger) ownersAmong(spaceID int64, candidates []int64) (owners []int64, caretaker int64) {
	for _, accountID := range candidates {
		m.tx.WantKept(memberRef(spaceID, accountID))
	}
	var left region.Stamp
	for _, accountID := range candidates {
		r := m.load(memberRef(spaceID, accountID))
		switch since := r.Fields[ownership]; {
		case r.IsEmpty(), roleOf(&r) == access.Owner:
			// A record that has yet to arrive is that of an owner, as far as anyone here knows.
			owners = append(owners, accountID)
		case since.Value != deserted && since.Compare(left) >= 0:
			caretaker, left = accountID, since.Stamp
		}
	}
	if len(owners) > 0 || caretaker == 0 {
		return owners, 0
	}
	return []int64{caretaker}, caretaker
}

// keepCaretaker undoes a departure, if it was this region that let the account go.
func (m *merger) keepCaretaker(spaceID, accountID int64) {
	r := m.load(memberRef(spaceID, accountID))
	if left := r.Fields[ownership].Stamp; m.granted(left) {
		m.write(r.Ref, region.Values{gone: "", "role": string(access.Owner), ownership: region.On})
		m.tell(region.Conflict{Contest: region.OverOwners, Subject: spaceID, SpaceID: spaceID, AccountID: accountID}, text(left.Clock))
	}
}

// placeMember follows the space's row, which must have been shown first.
func (m *merger) placeMember(spaceID, accountID int64) {
	r := m.fixed(memberRef(spaceID, accountID))
	if r.IsEmpty() {
		return
	}
	role := roleOf(&r)
	switch in, _ := m.tx.Space(spaceID); {
	case !in.ReclaimedAt.IsZero():
		if role != "" && m.granted(r.Fields["role"].Stamp) {
			// A region that knows only the erased space cannot tell that this account was in it.
			left := r.Clone()
			left.Set(gone, region.On, m.ownStamp())
			m.send(left)
		}
		role = ""
	case slices.Contains(in.Owners, accountID):
		role = access.Owner
	}
	var row Columns
	if role != "" {
		row = Columns{"role": string(role), "created_at": r.Fields["created_at"].Value}
	}
	if m.put(membersTable, r.Key, row) {
		m.announce(change.Change{Kind: change.SpaceMerged, ID: spaceID, SpaceID: spaceID, AccountID: accountID})
	}
	if role != "" {
		m.passOn(&r)
	}
}
