package merge

import (
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/region"
)

func conflictKind() *kind {
	return &kind{name: "conflict", table: "region_conflicts", final: true, owner: func(_ string, row Columns) erasure.Subject {
		if row["space_id"] != "" {
			return ofSpace(row["space_id"])
		}
		return ofAccount(row["account_id"])
	}}
}

// tell records a conflict unless it is known, and reports whether it did. occasion tells it from others of its subject.
func (m *merger) tell(c region.Conflict, occasion string) bool {
	c.ID = region.DerivedID(string(c.Contest), text(c.Subject), text(c.NamespaceID), occasion)
	ref := kinds["conflict"].ref(text(c.ID))
	if known := m.load(ref); !known.IsEmpty() {
		return false
	}
	m.write(ref, region.Values{
		"contest": string(c.Contest), "subject_id": text(c.Subject), "space_id": text(c.SpaceID), "account_id": text(c.AccountID),
		"namespace_id": text(c.NamespaceID), "domain_id": text(c.DomainID), "wanted": c.Wanted, "given": c.Given,
		"region": text(m.here()), "created_at": text(m.now.UnixMicro()),
	})
	m.tx.Record(change.Change{
		Kind: change.ConflictCreated, ID: c.ID, SpaceID: c.SpaceID, AccountID: c.AccountID, NamespaceID: c.NamespaceID, Fields: []string{string(c.Contest)},
	})
	return true
}
