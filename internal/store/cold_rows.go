package store

import (
	"context"
	"slices"
)

// withCold gives a table a twin with the same columns. Each record lies in one of the two, and reads by key find it in either.
func (t *table[K, R]) withCold(name string) *table[K, R] {
	cold, reader := *t, readers[t.name]
	if reader.name = name; len(reader.columns) > len(readers[name].columns) {
		readers[name] = reader
	}
	cold.name, t.cold = name, &cold
	return t
}

// fetchSome is fetch that also returns the keys which have no row.
func (t *table[K, R]) fetchSome(ctx context.Context, e *engine, q querier, keys []K, suffix string, found func(*R)) (missing []K, err error) {
	seen := make([]K, 0, len(keys))
	err = t.fetch(ctx, e, q, keys, suffix, func(record *R) {
		seen = append(seen, t.key(record))
		found(record)
	})
	if err != nil || len(seen) == len(keys) {
		return nil, err
	}
	slices.SortFunc(seen, K.compare)
	return slices.DeleteFunc(slices.Clone(keys), func(key K) bool {
		_, has := slices.BinarySearchFunc(seen, key, K.compare)
		return has
	}), nil
}

// fetchEither looks in the cold twin, if there is one, for what the table lacks. Outside a snapshot it may miss a record
// that comes back between the two reads.
func (t *table[K, R]) fetchEither(
	ctx context.Context, e *engine, q querier, keys []K, suffix string, found func(record *R, cold bool),
) (missing []K, err error) {
	hot := func(record *R) { found(record, false) }
	if t.cold == nil {
		return nil, t.fetch(ctx, e, q, keys, suffix, hot)
	}
	if missing, err = t.fetchSome(ctx, e, q, keys, suffix, hot); len(missing) == 0 {
		return nil, err
	}
	return t.cold.fetchSome(ctx, e, q, missing, suffix, func(record *R) { found(record, true) })
}

// readEither takes a record for absent only when one snapshot of both tables says so.
func (t *table[K, R]) readEither(ctx context.Context, e *engine, keys []K, found func(*R)) error {
	either := func(record *R, _ bool) { found(record) }
	missing, err := t.fetchEither(ctx, e, e.reads, keys, "", either)
	if len(missing) == 0 {
		return err
	}
	ctx, cancel := e.brief(ctx)
	defer cancel()
	return e.inSnapshot(ctx, func(q querier) error {
		_, err := t.fetchEither(ctx, e, q, missing, "", either)
		return err
	})
}

// move has a record that the overlay has found lie in the cold twin, or come back. It changes no field.
func (o *overlay[K, R]) move(key K, toCold bool) {
	if s := o.load(key); s.record != nil && s.toCold != toCold {
		o.set(s, s.record, false)
		s.toCold = toCold
	}
}

// flushCold does the part of a flush that concerns the twin. It leaves the records that come back to be inserted like new ones.
func (o *overlay[K, R]) flushCold() {
	var leavingHot, leavingCold []K
	var entering []*R
	for _, s := range o.dirty {
		switch {
		case !s.dirty || !s.cold && !s.toCold:
			continue
		case s.cold:
			leavingCold = append(leavingCold, s.key)
		case s.stored:
			leavingHot = append(leavingHot, s.key)
		}
		if s.cold, s.stored, s.dirty = s.toCold, s.toCold, !s.toCold; s.cold {
			entering = append(entering, s.record)
		}
	}
	o.deleteRows(o.tx, leavingHot)
	o.cold.deleteRows(o.tx, leavingCold)
	if len(entering) > 0 {
		o.cold.insert(o.tx, entering, "")
	}
}
