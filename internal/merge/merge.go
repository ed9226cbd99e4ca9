// Package merge keeps a region's records and its tables in step. It stamps what services write, and shows in the tables
// what other regions wrote. All of it happens inside the store's transactions; docs/design/regions.md has the rules.
package merge

import (
	"strconv"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/region"
)

// merger does the work of one write.
type merger struct {
	tx  Tx
	now time.Time
	// stamp is that of all this write's own fields, once it has one.
	stamp  region.Stamp
	roster region.Roster
	// showing holds the records whose show is under way, stale those of them that have changed meanwhile, and promised
	// the names that they are about to take.
	showing, stale map[region.Ref]bool
	promised       map[string]string
	// woken holds the waiters that are yet to try again.
	woken []region.Ref
	// rewritten counts the rows that show has changed.
	rewritten int
}

func begin(tx Tx) *merger { return &merger{tx: tx, now: tx.RegionTime()} }

func (m *merger) here() region.ID { return m.tx.RegionState().Region }

// tick returns a reading of the region's clock that no other has had.
func (m *merger) tick() int64 {
	state := m.tx.RegionState()
	state.Clock = max(state.Clock+1, m.now.UnixMicro())
	m.tx.PutRegionState(state)
	return state.Clock
}

func (m *merger) observe(clock int64) {
	if state := m.tx.RegionState(); clock > state.Clock {
		// This write's later fields must follow what it has seen.
		state.Clock, m.stamp = clock, region.Stamp{}
		m.tx.PutRegionState(state)
	}
}

func (m *merger) ownStamp() region.Stamp {
	if m.stamp.Clock == 0 {
		m.stamp = region.Stamp{Clock: m.tick(), Region: m.here()}
	}
	return m.stamp
}

func (m *merger) members() region.Roster {
	if m.roster == nil {
		m.roster = m.tx.Roster()
	}
	return m.roster
}

// granted reports whether this region answers for a write, and so for telling of its loss.
func (m *merger) granted(at region.Stamp) bool { return m.members().Acting(at.Region) == m.here() }

// load returns a record, which is empty if the thing is unknown. It must be cloned before it is changed.
func (m *merger) load(ref region.Ref) region.Record {
	if kept, found := m.tx.Kept(ref); found {
		return kept.Record
	}
	k := kinds[ref.Kind]
	return m.fromRow(k, ref.Key, k.row(m, ref.Key))
}

func (m *merger) fromRow(k *kind, key string, row Columns) region.Record {
	r := region.Record{Ref: k.ref(key), Fields: map[string]region.Field{}, FromRow: true}
	if row != nil {
		k.apply(m, &r, nil, k.values(key, row), region.Stamp{})
	}
	return r
}

// keep stores a record without sending it to anyone.
func (m *merger) keep(r region.Record) {
	kept, _ := m.tx.Kept(r.Ref)
	r.FromRow = false
	m.tx.PutKept(Kept{Record: r, Position: kept.Position})
}

// send stores a record at the end of the region's log.
func (m *merger) send(r region.Record) {
	r.FromRow = false
	m.tx.PutKept(Kept{Record: r, Position: m.tick()})
}

// write is for what the merging itself decides. It is sent like a service's write.
func (m *merger) write(ref region.Ref, values region.Values) {
	loaded := m.load(ref)
	r := loaded.Clone()
	for name, value := range values {
		r.Set(name, value, m.ownStamp())
	}
	if m.send(r); m.showing[ref] {
		m.stale[ref] = true
	}
	m.show(ref)
}

// blank takes the text out of a field that no longer counts.
func (m *merger) blank(ref region.Ref, field string) {
	loaded := m.load(ref)
	r := loaded.Clone()
	r.Amend(field, "")
	m.send(r)
}

// absorb merges another region's version of a record, and reports whether that told this region anything.
func (m *merger) absorb(theirs region.Record) bool {
	m.observe(theirs.Latest())
	ours := m.load(theirs.Ref)
	merged := region.Merge(ours, theirs)
	if merged.Equal(&ours) {
		return false
	}
	m.keep(merged)
	m.show(theirs.Ref)
	return true
}

// show makes the tables say what a record says.
func (m *merger) show(ref region.Ref) {
	if m.showing[ref] {
		return
	}
	r := m.fixed(ref)
	if r.IsEmpty() {
		return
	}
	if m.showing == nil {
		m.showing, m.stale, m.promised = map[region.Ref]bool{}, map[region.Ref]bool{}, map[string]string{}
	}
	m.showing[ref] = true
	if k := kinds[ref.Kind]; k.show != nil {
		k.show(m, &r)
	} else {
		k.showPlain(m, &r)
	}
	if delete(m.showing, ref); m.stale[ref] {
		delete(m.stale, ref)
		m.show(ref)
	}
	m.showWoken()
}

// fixed is load for a record whose row is about to change, after which the row no longer stands for it.
func (m *merger) fixed(ref region.Ref) region.Record {
	r := m.load(ref)
	if r.FromRow && !r.IsEmpty() {
		m.keep(r)
	}
	return r
}

// put stores a row, or with nil removes it, and reports whether that changed it.
func (m *merger) put(table, key string, row Columns) bool {
	changed := m.tx.Table(table).Put(key, row)
	if changed {
		m.rewritten++
	}
	return changed
}

// announce tells the caches of a row that show has changed.
func (m *merger) announce(c change.Change) {
	c.Merged = true
	m.tx.Record(c)
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // The empty text is 0, and the store refuses any other that fails.
	return n
}

func text[N ~int64](n N) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(int64(n), 10)
}

func flag(on bool) string {
	if on {
		return region.On
	}
	return ""
}

func micros(text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	return time.UnixMicro(number(text)).UTC()
}
