package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/jaunt/jaunt/internal/merge"
)

// overlay is one table as a transaction sees it. It reads rows in batches, and holds writes back until the commit,
// so a group of callers costs a few statements and a refused caller is undone in memory.
type overlay[K rowKey[K], R any] struct {
	*table[K, R]
	tx     *Tx
	slots  map[K]*slot[K, R]
	wanted []K
	dirty  []*slot[K, R]
	undo   []savedSlot[K, R]
	// read holds the slots whose absence may prove wrong: those that were assumed, and on a shared engine all.
	read []*slot[K, R]
}

type slot[K, R any] struct {
	key K
	slotState[R]
	// deleted says that the flush has removed the row, which stays locked.
	deleted bool
}

type slotState[R any] struct {
	// record is nil if there is none. What it points to never changes.
	record *R
	// last is the latest record that the group wrote, even if it has removed that again.
	last *R
	// stored says that the database has a row for the key.
	known, stored, dirty bool
	// cold says that the stored row is in the table's cold twin, and toCold that the record belongs there.
	cold, toCold bool
}

type savedSlot[K, R any] struct {
	slot  *slot[K, R]
	state slotState[R]
}

// anyOverlay is what a transaction does to each of its overlays.
type anyOverlay interface {
	fetchWanted()
	flush()
	confirmAbsences()
	// settle ends one caller's turn, keeping or undoing its writes.
	settle(keep bool)
	// appendEdits adds what the running caller has done to a table that other regions share.
	appendEdits([]merge.Edit) []merge.Edit
}

// in returns the table's overlay in tx.
func (t *table[K, R]) in(tx *Tx) *overlay[K, R] {
	if tx.overlays[t.rank] == nil {
		tx.overlays[t.rank] = &overlay[K, R]{table: t, tx: tx, slots: map[K]*slot[K, R]{}}
	}
	return tx.overlays[t.rank].(*overlay[K, R])
}

func (o *overlay[K, R]) slot(key K) *slot[K, R] {
	s := o.slots[key]
	if s == nil {
		s = &slot[K, R]{key: key}
		o.slots[key] = s
	}
	return s
}

// makeRoom saves growing the overlay step by step for many rows.
func (o *overlay[K, R]) makeRoom(rows int) {
	if len(o.slots) == 0 {
		o.slots = make(map[K]*slot[K, R], rows)
	}
	o.dirty, o.undo = slices.Grow(o.dirty, rows), slices.Grow(o.undo, rows)
}

// want has the row read with the next batch.
func (o *overlay[K, R]) want(key K) { o.wanted = append(o.wanted, key) }

// expectAbsent is want for a row that is unlikely to be there. The first try bets on that and saves the read.
func (o *overlay[K, R]) expectAbsent(key K) {
	if o.tx.retrying {
		o.want(key)
	} else if s := o.slot(key); !s.known {
		s.known, o.read = true, append(o.read, s)
	}
}

func (o *overlay[K, R]) fetchWanted() {
	keys := slices.DeleteFunc(o.wanted, func(key K) bool {
		s := o.slot(key)
		known := s.known
		s.known = true
		return known
	})
	o.wanted = nil
	if len(keys) == 0 || o.tx.err != nil {
		return
	}
	slices.SortFunc(keys, K.compare)
	_, o.tx.err = o.fetchEither(context.Background(), o.tx.engine, o.tx.sql, keys, o.tx.engine.lockRows, func(record *R, cold bool) {
		s := o.slot(o.key(record))
		s.record, s.stored, s.cold, s.toCold = record, true, cold, cold
	})
	for i := 0; i < len(keys) && o.tx.engine.shared; i++ {
		o.read = append(o.read, o.slot(keys[i]))
	}
}

// confirmAbsences looks again for the rows that were absent, and so could not be locked. Another process may have
// committed between two reads, and a write must not act on half of that. An insert confirms itself.
func (o *overlay[K, R]) confirmAbsences() {
	var keys []K
	for _, s := range o.read {
		if !s.stored && !s.deleted {
			keys = append(keys, s.key)
		}
	}
	if len(keys) == 0 || o.tx.err != nil {
		return
	}
	overtaken := false
	e := o.tx.engine
	_, o.tx.err = o.fetchEither(context.Background(), e, o.tx.sql, keys, e.awaitingCommits(), func(*R, bool) { overtaken = true })
	// A record that keeps moving between the twins can slip past any number of reads that are not one snapshot.
	if o.cold != nil && e.shared && !overtaken && o.tx.err == nil {
		o.tx.err = o.readEither(context.Background(), e, keys, func(*R) { overtaken = true })
	}
	if overtaken {
		o.tx.err = errOvertaken
	}
}

func (o *overlay[K, R]) load(key K) *slot[K, R] {
	s := o.slot(key)
	if !s.known {
		o.want(key)
		o.fetchWanted()
	}
	return s
}

func (o *overlay[K, R]) get(key K) (record R, found bool) {
	if s := o.load(key); s.record != nil {
		return *s.record, true
	}
	return record, false
}

// put inserts or replaces a record. If another process inserts it first, the commit fails and is tried again.
func (o *overlay[K, R]) put(record R) { o.set(o.load(o.key(&record)), &record, false) }

// add inserts a record whose key is new, without reading.
func (o *overlay[K, R]) add(record R) {
	if o.tx.retrying && o.tx.merging {
		// The repair of a damaged row finds what was derived from it still there.
		o.load(o.key(&record))
	}
	o.set(o.slot(o.key(&record)), &record, false)
}

// addIfFree inserts a record whose key is almost certainly new. The first try bets on that and saves the read.
func (o *overlay[K, R]) addIfFree(record R) bool {
	s := o.slot(o.key(&record))
	if o.tx.retrying {
		o.load(s.key)
	}
	free := s.record == nil
	if free {
		o.set(s, &record, false)
	}
	return free
}

// remove deletes a row, if there is one. It reads only where other regions must be told which.
func (o *overlay[K, R]) remove(key K) {
	if o.tx.regional != nil && merge.Replicates(o.name) {
		o.load(key)
	}
	o.set(o.slot(key), nil, true)
}

func (o *overlay[K, R]) set(s *slot[K, R], record *R, storedIfUnknown bool) {
	o.undo = append(o.undo, savedSlot[K, R]{s, s.slotState})
	if !s.known {
		s.known, s.stored = true, storedIfUnknown
	}
	if !s.dirty {
		o.dirty = append(o.dirty, s)
	}
	s.record, s.last, s.dirty, s.toCold = record, cmp.Or(record, s.last), true, false
}

func (o *overlay[K, R]) settle(keep bool) {
	if !keep {
		for _, saved := range slices.Backward(o.undo) {
			saved.slot.slotState = saved.state
		}
	}
	o.undo = o.undo[:0]
}

func (o *overlay[K, R]) flush() {
	slices.SortFunc(o.dirty, func(a, b *slot[K, R]) int { return a.key.compare(b.key) })
	if o.cold != nil {
		o.flushCold()
	}
	var removed []K
	var added, replaced []*R
	for _, s := range o.dirty {
		if o.tx.engine.shared && s.record == nil && s.last != nil && !s.stored {
			// The group held this key for a while, which only inserting it keeps other processes from doing too.
			o.insert(o.tx, []*R{s.last}, "")
			s.stored = true
		}
		switch {
		case !s.dirty:
			continue
		case s.record == nil && s.stored:
			removed, s.deleted = append(removed, s.key), true
		case s.record != nil && !s.stored:
			added = append(added, s.record)
		case s.record != nil:
			replaced = append(replaced, s.record)
		}
		s.dirty, s.stored = false, s.record != nil
	}
	o.dirty = nil

	o.deleteRows(o.tx, removed)
	if len(added) > 0 {
		o.insert(o.tx, added, "")
	}
	if len(replaced) > 0 {
		columns := o.valueColumns()
		if len(columns) == 0 {
			columns = o.keyColumns[:1] // The clause needs something to set.
		}
		o.insert(o.tx, replaced, o.overwriting(o.tx.engine.dialect, columns))
	}
}
