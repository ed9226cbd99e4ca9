package merge

import (
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/region"
)

const isOrdered = "ordered"

func erasureRef(of erasure.Subject) region.Ref {
	return region.Ref{Kind: "erasure", Key: JoinKey(string(of.Kind), text(of.ID))}
}

// erasureKind has every region erase, since each has clicks, a feed and logs of its own.
func erasureKind() *kind {
	return &kind{
		name: "erasure", table: "erasures", local: []string{"passes", "due_at"},
		describe: func(_ string, v region.Values) { v[isOrdered] = region.On },
		show: func(m *merger, r *region.Record) {
			kind, id := cutKey(r.Key)
			of := erasure.Subject{Kind: erasure.Kind(kind), ID: number(id)}
			if _, found := m.tx.Erasure(of); !found {
				m.order(erasure.Order{Subject: of})
			}
		},
	}
}

// eraseAgain is for a row that another region wrote before it heard of the deletion.
func (m *merger) eraseAgain(of erasure.Subject) {
	if o, found := m.tx.Erasure(of); found && o.Passes > 0 {
		m.order(erasure.Order{Subject: of})
	}
}

func (m *merger) order(o erasure.Order) {
	o.DueAt = m.now
	m.tx.PutErasure(o)
	if o.Kind == erasure.OfSpace {
		m.announce(change.Change{Kind: change.SpaceDeleted, ID: o.ID, SpaceID: o.ID})
	} else {
		m.announce(change.Change{Kind: change.AccountDeleted, ID: o.ID})
	}
}

// OrderedElsewhere reports whether it was another region that took a deletion.
func OrderedElsewhere(tx Tx, of erasure.Subject) bool {
	kept, found := tx.Kept(erasureRef(of))
	return found && tx.Roster().Acting(kept.Fields[isOrdered].Region) != tx.RegionState().Region
}
