package merge

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/region"
)

var errRetired = fault.Outage("region_retired", "this region has been retired, and takes no more writes; use another", nil)

// step is an edit in the terms of its kind.
type step struct {
	kind          *kind
	key           string
	row           Columns
	before, after region.Values
}

// Capture stamps what one of a service's writes did. An error undoes the write: after a NeedsGrant, it may run again
// with the permits that the home gives.
func Capture(tx Tx, edits []Edit, permits Permits) error {
	steps := stepsOf(edits)
	if len(steps) == 0 {
		return nil
	}
	m := begin(tx)
	if m.isRetired() {
		return errRetired
	}
	for _, s := range steps {
		if s.before == nil && s.kind.fresh {
			tx.ExpectNoKept(s.kind.ref(s.key))
		} else {
			tx.WantKept(s.kind.ref(s.key))
		}
	}
	var lacking NeedsGrant
	// Shows wait until every row has its record, since one may read another's.
	var later []func()
	for _, s := range steps {
		old, kept := m.before(&s)
		r := old.Clone()
		if s.kind.apply(m, &r, s.before, s.after, m.ownStamp()); !r.Equal(&old) {
			m.checkHome(s.kind, &old, &r, permits, &lacking)
			m.send(r)
		}
		if kept || s.before != nil {
			later = append(later, func() { m.show(r.Ref) })
		} else if s.kind.created != nil {
			later = append(later, func() { s.kind.created(m, &r) })
		}
		// The tables have forgotten the name that the write gave up, so show would not know whom to wake.
		if n := s.kind.naming; n != nil && s.before[n.field] != "" {
			later = append(later, func() { m.wakeWaiters(r.Kind, slotOf(r.Kind, n.namespaceOf(r.Key), s.before[n.field])) })
		}
	}
	for _, s := range steps {
		if s.kind.table == linksTable && s.before["deleted_at"] != "" && s.after != nil && s.after["deleted_at"] == "" {
			m.claimAgain(&s, permits, &lacking)
		}
	}
	if len(lacking.Claims) > 0 {
		return &lacking
	}
	for _, do := range later {
		do()
	}
	return nil
}

func (m *merger) before(s *step) (r region.Record, kept bool) {
	if stored, found := m.tx.Kept(s.kind.ref(s.key)); found {
		return stored.Record, true
	}
	r = m.fromRow(s.kind, s.key, s.row)
	if !r.IsEmpty() {
		m.keep(r)
	}
	return r, false
}

func (m *merger) isRetired() bool {
	return m.tx.Table(rosterTable).Get(text(m.here()))["retired_at"] != ""
}

// stepsOf leaves out the edits that other regions need not hear of.
func stepsOf(edits []Edit) (steps []step) {
	add := func(k *kind, key string, before, after Columns) {
		if key == "" {
			return
		}
		s := step{kind: k, key: key, row: before, before: k.values(key, before), after: k.values(key, after)}
		if (before == nil) != (after == nil) || !maps.Equal(s.before, s.after) {
			steps = append(steps, s)
		}
	}
	for _, e := range edits {
		k := byTable[e.Table]
		e.Before, e.After = k.whole(Row{e.Key, e.Before}), k.whole(Row{e.Key, e.After})
		switch {
		case e.Before == nil && e.After == nil:
		case e.Before == nil:
			add(k, k.key(e.Key, e.After), nil, e.After)
		case e.After == nil || k.key(e.Key, e.Before) == k.key(e.Key, e.After):
			add(k, k.key(e.Key, e.Before), e.Before, e.After)
		default:
			add(k, k.key(e.Key, e.Before), e.Before, nil)
			add(k, k.key(e.Key, e.After), nil, e.After)
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int {
		return cmp.Compare(slices.Index(ordered, a.kind), slices.Index(ordered, b.kind))
	})
	return steps
}
