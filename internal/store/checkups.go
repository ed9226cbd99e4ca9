package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/jaunt/jaunt/internal/checkup"
	"github.com/jaunt/jaunt/internal/link"
)

// onlyRound is the key of the one row that all nodes share.
const onlyRound = 1

type roundRow struct {
	id int64
	checkup.Round
}

var lookupRows = newTable("title_lookups", "link_id", "url_digest tries due_at by_owner",
	func(l *checkup.Lookup) one[int64] { return key1(l.LinkID) },
	func(l *checkup.Lookup, f []any) []any {
		return append(f, &l.LinkID, &l.URLDigest, &l.Tries, (*micros)(&l.DueAt), &l.ByOwner)
	})

var failureRows = newTable("link_failures", "link_id", "streaks",
	func(r *checkup.Failures) one[int64] { return key1(r.LinkID) },
	func(r *checkup.Failures, f []any) []any { return append(f, &r.LinkID, asJSON(&r.Streaks)) })

var roundRows = newTable("check_rounds", "id", "started_at after_id finished holder held_until",
	func(r *roundRow) one[int64] { return key1(r.id) },
	func(r *roundRow, f []any) []any {
		return append(f, &r.id, (*micros)(&r.StartedAt), &r.AfterID, &r.Finished, &r.Holder, (*micros)(&r.HeldUntil))
	})

// LinksToCheck includes the cold ones, which still redirect.
func (s *Store) LinksToCheck(ctx context.Context, afterID int64, limit int) (links []link.Link, err error) {
	ctx, cancel := s.brief(ctx)
	defer cancel()
	err = s.inSnapshot(ctx, func(snapshot querier) error {
		read := func(t *table[one[int64], link.Link]) error {
			return s.each(ctx, snapshot, t.selectAll()+" WHERE id > ? ORDER BY id LIMIT ?", []any{afterID, limit}, t.collect(&links))
		}
		return cmp.Or(read(linkRows), read(linkRows.cold))
	})
	slices.SortFunc(links, func(a, b link.Link) int { return cmp.Compare(a.ID, b.ID) })
	return links[:min(len(links), limit)], s.explain(err)
}

func (s *Store) LinksToCheckAgain(ctx context.Context, ids []int64) (links []link.Link, err error) {
	err = readRows(ctx, s.engine, linkRows, keysOf(ids), func(l *link.Link) { links = append(links, *l) })
	return links, err
}

func (s *Store) Lookups(ctx context.Context, linkIDs []int64) (map[int64]checkup.Lookup, error) {
	found := map[int64]checkup.Lookup{}
	return found, readRows(ctx, s.engine, lookupRows, keysOf(linkIDs), func(l *checkup.Lookup) { found[l.LinkID] = *l })
}

func (s *Store) Failures(ctx context.Context, linkIDs []int64) (map[int64]checkup.Failures, error) {
	found := map[int64]checkup.Failures{}
	return found, readRows(ctx, s.engine, failureRows, keysOf(linkIDs), func(f *checkup.Failures) { found[f.LinkID] = *f })
}

func (s *Store) WriteCheckups(ctx context.Context, linkIDs []int64, apply func(checkup.Tx) error) error {
	return s.write(ctx, func(tx *Tx) {
		for _, id := range linkIDs {
			tx.WantLink(id)
			failureRows.in(tx).want(key1(id))
			lookupRows.in(tx).want(key1(id))
		}
	}, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) Lookup(linkID int64) checkup.Lookup {
	lookup, _ := lookupRows.in(tx).get(key1(linkID))
	return lookup
}

func (tx *Tx) PutLookup(l checkup.Lookup) { lookupRows.in(tx).put(l) }

func (tx *Tx) Failures(linkID int64) checkup.Failures {
	failures, _ := failureRows.in(tx).get(key1(linkID))
	return failures
}

func (tx *Tx) PutFailures(f checkup.Failures) {
	if len(f.Streaks) == 0 {
		failureRows.in(tx).remove(key1(f.LinkID))
	} else {
		failureRows.in(tx).put(f)
	}
}

func (tx *Tx) Round() checkup.Round {
	row, _ := roundRows.in(tx).get(key1[int64](onlyRound))
	return row.Round
}

func (tx *Tx) PutRound(r checkup.Round) { roundRows.in(tx).put(roundRow{onlyRound, r}) }
