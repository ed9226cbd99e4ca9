package merge

import (
	"maps"
	"slices"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	// gone marks a row that was removed. As a flag, it wins over a concurrent edit.
	gone = "gone!"
	// present stands for a row that has nothing but its key.
	present = "present"
	// sealing is among the values of a thing that has been erased. It is never stored.
	sealing = "sealing"
)

// kind says how the rows of a table become records, and back. Without any of its functions, each column is a field.
type kind struct {
	// name is stored and sent.
	name, table string
	// counters are columns that only grow, and local ones those that each region keeps for itself.
	counters, local []string
	// final says that a key is never used again, so that a removal erases the record.
	final bool
	// fresh says that a new row is unlikely to have a record.
	fresh bool
	// owner is for a table that an erasure clears.
	owner func(key string, row Columns) erasure.Subject
	// news tells the caches of a changed row.
	news func(key string, row Columns) change.Change

	// keyOf and rowOf are for records with other keys than their rows'. An empty key leaves the row out.
	keyOf func(rowKey string, row Columns) string
	rowOf func(m *merger, key string) Row
	// keyField then holds the row's key.
	keyField string
	// describe rewrites the columns of a row as fields.
	describe func(key string, v region.Values)
	// write stamps an edit. before is nil for a new row.
	write func(m *merger, r *region.Record, before, after region.Values, at region.Stamp)
	// remove stamps a removal.
	remove func(m *merger, r *region.Record, at region.Stamp)
	// created follows a service's new row, which needs no show.
	created func(m *merger, r *region.Record)
	show    func(m *merger, r *region.Record)
	naming  *naming
}

// ordered lists the kinds so that a thing is sent after those that it rests on.
var (
	ordered []*kind
	kinds   = map[string]*kind{}
	byTable = map[string]*kind{}
)

// The kinds' functions refer to each other, which a variable's initialiser may not.
func init() {
	ordered = append(ordered, rosterKinds()...)
	ordered = append(ordered, sequenceKinds()...)
	ordered = append(ordered, accountKinds()...)
	ordered = append(ordered, identityKinds()...)
	ordered = append(ordered, spaceKind(), memberKind())
	ordered = append(ordered, domainKinds()...)
	ordered = append(ordered, nameKinds()...)
	ordered = append(ordered, limitKind(), linkKind(), codeKind())
	ordered = append(ordered, otherKinds()...)
	ordered = append(ordered, conflictKind(), erasureKind())
	for _, k := range ordered {
		if kinds[k.name] = k; k.table != "" {
			byTable[k.table] = k
		}
	}
}

// Replicates reports whether a table's rows go to other regions.
func Replicates(table string) bool { return byTable[table] != nil }

// Tables lists those that replicate.
func Tables() []string { return slices.Sorted(maps.Keys(byTable)) }

func (k *kind) ref(key string) region.Ref { return region.Ref{Kind: k.name, Key: key} }

func (k *kind) key(rowKey string, row Columns) string {
	if k.keyOf != nil {
		return k.keyOf(rowKey, row)
	}
	return rowKey
}

func (k *kind) row(m *merger, key string) Columns {
	switch {
	case k.rowOf != nil:
		return k.whole(k.rowOf(m, key))
	case k.table == "":
		return nil
	}
	return m.tx.Table(k.table).Get(key)
}

func (k *kind) whole(row Row) Columns {
	if k.keyField != "" && row.Columns != nil {
		row.Columns[k.keyField] = row.Key
	}
	return row.Columns
}

// values is nil for no row.
func (k *kind) values(key string, row Columns) region.Values {
	if row == nil {
		return nil
	}
	v := region.Values(maps.Clone(row))
	for _, column := range k.local {
		delete(v, column)
	}
	for _, column := range k.counters {
		rename(v, column, column+"+")
	}
	if k.describe != nil {
		k.describe(key, v)
	}
	maps.DeleteFunc(v, func(_, value string) bool { return value == "" })
	if len(v) == 0 {
		v[present] = region.On
	}
	return v
}

func rename(v region.Values, from, to string) {
	value := v[from]
	if delete(v, from); value != "" {
		v[to] = value
	}
}

// apply stamps the step from one state of a row to the next.
func (k *kind) apply(m *merger, r *region.Record, before, after region.Values, at region.Stamp) {
	switch {
	case after == nil && k.remove != nil:
		k.remove(m, r, at)
	case after == nil && k.final:
		seal(r, region.Values{gone: region.On}, at)
	case after == nil:
		r.SetChanged(r.Values(), nil, at)
		r.Set(gone, region.On, at)
	case after[sealing] != "":
		delete(after, sealing)
		seal(r, after, at)
	case r.Sealed:
		// Whatever a late write has left in the row goes with the next show.
	case k.write != nil:
		k.write(m, r, before, after, at)
	default:
		k.writeChanges(r, before, after, at)
	}
}

func seal(r *region.Record, left region.Values, at region.Stamp) {
	if !r.Sealed {
		clear(r.Fields)
		r.Sealed = true
		r.SetChanged(nil, left, at)
	}
}

func (k *kind) writeChanges(r *region.Record, before, after region.Values, at region.Stamp) {
	if before == nil {
		// A row that comes back has nothing of its earlier self.
		r.SetChanged(r.Values(), nil, at)
	}
	r.SetChanged(before, after, at)
	// A spelling that lost its name to a concurrent rename must not come back with that name.
	if n := k.naming; n != nil && before[n.field] != after[n.field] && r.Fields[spelling].Value != after[spelling] {
		r.Set(spelling, after[spelling], at)
	}
}

// columns returns the row that a record's values stand for, or nil if it is gone.
func (k *kind) columns(m *merger, r *region.Record) Columns {
	v := r.Values()
	if v[gone] != "" {
		return nil
	}
	for _, column := range k.counters {
		rename(v, column+"+", column)
	}
	if len(k.local) > 0 {
		shown := k.row(m, r.Key)
		for _, column := range k.local {
			v[column] = shown[column]
		}
	}
	return Columns(v)
}

func (k *kind) showPlain(m *merger, r *region.Record) { k.place(m, r.Key, k.columns(m, r)) }

// place stores a row whose key is the record's.
func (k *kind) place(m *merger, key string, row Columns) {
	before := m.tx.Table(k.table).Get(key)
	if !m.put(k.table, key, row) {
		return
	}
	if row != nil && k.owner != nil {
		m.eraseAgain(k.owner(key, row))
	}
	if row == nil {
		row = before
	}
	if k.news != nil {
		m.announce(k.news(key, row))
	}
}
