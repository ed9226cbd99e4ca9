package merge

import (
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/sequence"
)

const (
	sequencesTable = "sequences"
	floorsTable    = "sequence_floors"
)

// A sequence's leases stay in their region. Only its floor tells a newcomer where to begin.
func sequenceKinds() []*kind {
	floors := &kind{name: "floor", table: floorsTable, counters: []string{"floor_id"}}
	floors.show = func(m *merger, r *region.Record) {
		row := floors.columns(m, r)
		if m.put(floorsTable, r.Key, row) {
			m.raise(r.Key)
			m.announce(change.Change{Kind: change.SequenceMoved, ID: number(row["floor_id"]), Names: []string{r.Key}})
		}
	}
	sequences := &kind{name: "sequence", table: sequencesTable, local: []string{"next_id", "returned"}}
	sequences.show = func(m *merger, r *region.Record) {
		sequences.showPlain(m, r)
		m.raise(r.Key)
	}
	return []*kind{floors, sequences}
}

func (m *merger) raise(name string) {
	if s, found := m.tx.Sequence(name); found && s.Raise(m.tx.SequenceFloor(name)) {
		m.tx.PutSequence(s)
	}
}

// deal fixes each sequence's floor above all its leases, from where its blocks are dealt to the regions.
func (m *merger) deal() {
	const atOnce = 1024
	table := m.tx.Table(sequencesTable)
	for rows := table.After("", true, atOnce); len(rows) > 0; rows = table.After(rows[len(rows)-1].Key, false, atOnce) {
		for _, row := range rows {
			m.fixFloor(row.Key)
		}
	}
	state := m.tx.RegionState()
	state.Dealt = true
	m.tx.PutRegionState(state)
}

func (m *merger) fixFloor(name string) {
	if s, _ := m.tx.Sequence(name); s.Next > s.Start {
		m.write(kinds["floor"].ref(name), region.Values{"floor_id+": text(min(s.Next, sequence.MaxID+1))})
	}
}
