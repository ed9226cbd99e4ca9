package merge

import (
	"github.com/jaunt/jaunt/internal/region"
)

const identitiesTable = "identities"

// An identity's record is that of one account's claim to a login. The key holds a digest, since a tombstone stays.
func identityKey(accountID, login string) string { return JoinKey(accountID, region.Digest(login)) }

// heirRef names the record, which has no row, of the account that has won another's login.
func heirRef(accountID int64) region.Ref { return region.Ref{Kind: "heir", Key: text(accountID)} }

func identityKinds() []*kind {
	shown := func(m *merger, key string) Row {
		accountID, _ := cutKey(key)
		for _, row := range m.tx.Table(identitiesTable).Where("account_id", number(accountID)) {
			if identityKey(accountID, row.Key) == key {
				return row
			}
		}
		return Row{}
	}
	holder := func(m *merger, _, login string) string {
		if row := m.tx.Table(identitiesTable).Get(login); row != nil {
			return identityKey(row["account_id"], login)
		}
		return ""
	}
	k := &kind{
		name: "identity", table: identitiesTable, fresh: true,
		keyOf:    func(login string, row Columns) string { return identityKey(row["account_id"], login) },
		keyField: "login", rowOf: shown,
		describe: func(_ string, v region.Values) { delete(v, "account_id") },
		naming: &naming{
			field: "login", holder: holder, lost: lostLogin,
			held: func(m *merger, key string) string { return shown(m, key).Key },
		},
	}
	k.show = func(m *merger, r *region.Record) {
		accountID, _ := cutKey(r.Key)
		row := k.columns(m, r)
		if login := r.Fields["login"]; row == nil && login.Value != "" && m.granted(login.Stamp) {
			// It was detached in one region and attached in another, and no erasure would find it without a row.
			m.blank(r.Ref, "login")
		}
		m.award(r, row["login"], func(given string) {
			if given != "" {
				if row["account_id"] = accountID; m.put(identitiesTable, given, row) {
					m.eraseAgain(ofAccount(accountID))
				}
			} else if former := shown(m, r.Key).Key; former != "" {
				m.put(identitiesTable, former, nil)
			}
		})
	}
	return []*kind{k, {name: "heir", show: showHeir}}
}

func lostLogin(m *merger, r *region.Record, login, _ string) {
	loser, _ := cutKey(r.Key)
	claim, promised := m.promised[slotOf(r.Kind, 0, login)]
	if !promised {
		claim = kinds[r.Kind].naming.holder(m, r.Key, login)
	}
	winner, _ := cutKey(claim)
	provider, _ := cutKey(login)
	m.write(heirRef(number(loser)), region.Values{"account": winner})
	m.tell(region.Conflict{Contest: region.OverIdentity, Subject: number(loser), AccountID: number(winner), Wanted: provider, Given: winner},
		text(r.Fields["login"].Clock))
}

func showHeir(m *merger, r *region.Record) {
	for _, row := range m.tx.Table(membersTable).Where("account_id", number(r.Key)) {
		membership := m.load(memberRef(memberIDs(row.Key)))
		m.passOn(&membership)
	}
}

// passOn gives a member's role to the account that has won its login, if one has. The member keeps it too, since
// programs may hold its ID.
func (m *merger) passOn(membership *region.Record) {
	spaceID, accountID := memberIDs(membership.Key)
	kept, _ := m.tx.Kept(heirRef(accountID))
	heir, role := kept.Fields["account"], roleOf(membership)
	if heir.Value == "" || role == "" || !m.tx.RegionState().Ready {
		return
	}
	// With the role, a banned person could make their links again under the same codes.
	if m.tx.AccountBan(accountID).InForce() {
		return
	}
	if in, found := m.tx.Space(spaceID); !found || !in.ReclaimedAt.IsZero() {
		return
	}
	own := m.load(memberRef(spaceID, number(heir.Value)))
	// Whatever was decided about the heir since then stands.
	if own.Latest() > heir.Clock || roleOf(&own).Covers(role) {
		return
	}
	m.admit(own.Ref, role, membership.Fields["created_at"].Value)
}
