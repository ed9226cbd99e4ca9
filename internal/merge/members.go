package merge

import (
	"cmp"
	"slices"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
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

// ownersAmong picks a space's owners. If all have gone, it picks a caretaker, and returns the departure that this makes
// up for. The caretaker is the last to go that still has an account, or else the first administrator.
func (m *merger) ownersAmong(spaceID int64, candidates []int64) (owners []int64, vacated *region.Stamp) {
	for _, accountID := range candidates {
		m.tx.WantKept(memberRef(spaceID, accountID))
	}
	for _, accountID := range candidates {
		// A record that has yet to arrive is that of an owner, as far as anyone here knows.
		if r := m.load(memberRef(spaceID, accountID)); r.IsEmpty() || roleOf(&r) == access.Owner {
			owners = append(owners, accountID)
		}
	}
	if len(owners) > 0 || len(candidates) == 0 {
		return owners, nil
	}
	var caretaker int64
	var left, last region.Stamp
	for _, accountID := range candidates {
		since := m.load(memberRef(spaceID, accountID)).Fields[ownership]
		if since.Compare(last) > 0 {
			last = since.Stamp
		}
		if since.Value != deserted && !m.load(accountRef(accountID)).Sealed && since.Compare(left) >= 0 {
			caretaker, left = accountID, since.Stamp
		}
	}
	if caretaker == 0 {
		return []int64{account.FirstID}, &last
	}
	return []int64{caretaker}, &left
}

// keepCaretaker makes a caretaker an owner like any other.
func (m *merger) keepCaretaker(spaceID, accountID int64, vacated region.Stamp) {
	r := m.load(memberRef(spaceID, accountID))
	m.admit(r.Ref, access.Owner, cmp.Or(r.Fields["created_at"].Value, text(m.now.UnixMicro())))
	m.tell(region.Conflict{Contest: region.OverOwners, Subject: spaceID, SpaceID: spaceID, AccountID: accountID}, text(vacated.Clock))
}

func (m *merger) admit(membership region.Ref, role access.Role, since string) {
	granted := region.Values{gone: "", "role": string(role), "created_at": since}
	if role == access.Owner {
		granted[ownership] = region.On
	}
	m.write(membership, granted)
	if spaceID, accountID := memberIDs(membership.Key); role == access.Owner {
		m.write(spaceRef(spaceID), region.Values{member(everOwners, text(accountID)): region.On})
	}
}

// showSpacesOf is for a deleted account, which may have been their caretaker.
func (m *merger) showSpacesOf(accountID int64) {
	rows := m.tx.Table(membersTable).Where("account_id", accountID)
	for _, row := range rows {
		m.tx.WantKept(memberRef(memberIDs(row.Key)))
	}
	for _, row := range rows {
		spaceID, _ := memberIDs(row.Key)
		if kept, found := m.tx.Kept(memberRef(spaceID, accountID)); found && string(roleOf(&kept.Record)) != row.Columns["role"] {
			m.show(spaceRef(spaceID))
		}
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
		if row != nil {
			m.eraseAgain(ofAccount(text(accountID)))
		}
	}
	if role != "" {
		m.passOn(&r)
	}
}
