package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jaunt/jaunt/internal/integrity"
	"github.com/jaunt/jaunt/internal/link"
)

// CheckIndexes compares the links with the tables that are derived from them. No cache holds those.
func (s *Store) CheckIndexes(ctx context.Context, r *integrity.Report) error {
	c, err := s.newChecker(ctx, r)
	if err != nil {
		return err
	}
	return errors.Join(
		walk(c, linkRows, wantIndexes, judgeIndexes),
		walkIn(c, coldLinks, linkRows, wantIndexes, judgeIndexes),
		walkDerived(c, tagRows, func(t *tagRow) int64 { return t.linkID }, func(_ *look, of *link.Link) []tagRow { return tagsOf(of) }),
		walkDerived(c, markRows, func(m *markRow) int64 { return m.linkID }, func(_ *look, of *link.Link) []markRow { return marksOf(of) }),
		walkDerived(c, digestRows, func(d *digestRow) int64 { return d.linkID }, func(_ *look, of *link.Link) []digestRow { return digestsOf(of) }),
		walkDerived(c, rankRows, func(r *rankRow) int64 { return r.linkID }, func(_ *look, of *link.Link) []rankRow { return []rankRow{{linkID: of.ID}} }),
		walkDerived(c, endingRows, func(e *endingRow) int64 { return e.linkID }, endingsOf),
	)
}

func digestsOf(l *link.Link) []digestRow {
	if !l.DeletedAt.IsZero() {
		return nil
	}
	return []digestRow{{l.Digest(), l.ID}}
}

// endingsOf is what findEndings would store.
func endingsOf(l *look, of *link.Link) []endingRow {
	count, _ := countRows.in(l.Tx).get(key1(of.ID))
	if of.ExpiresAt.IsZero() || count.LastAt.IsZero() || of.ExpiresAt.Sub(count.LastAt) > 2*link.ExpiringSpan {
		return nil
	}
	return []endingRow{{of.SpaceID, toMicros(of.CreatedAt), of.ID, toMicros(of.ExpiresAt), toMicros(count.LastAt)}}
}

func wantAll[K rowKey[K], R any](l *look, t *table[K, R], rows []R) {
	for i := range rows {
		t.in(l.Tx).want(t.key(&rows[i]))
	}
}

func wantIndexes(l *look, of *link.Link) {
	wantAll(l, tagRows, tagsOf(of))
	wantAll(l, markRows, marksOf(of))
	wantAll(l, digestRows, digestsOf(of))
	rankRows.in(l.Tx).want(key1(of.ID))
	countRows.in(l.Tx).want(key1(of.ID))
	if !of.ExpiresAt.IsZero() {
		endingRows.in(l.Tx).want(key3(of.SpaceID, toMicros(of.CreatedAt), of.ID))
	}
}

func judgeIndexes(l *look, of *link.Link) {
	restoreDerived(l, of, tagRows, tagsOf(of))
	restoreDerived(l, of, markRows, marksOf(of))
	restoreDerived(l, of, digestRows, digestsOf(of))
	if !of.IsErased() {
		count, _ := countRows.in(l.Tx).get(key1(of.ID))
		restoreDerived(l, of, rankRows, []rankRow{{of.ID, of.SpaceID, count.Clicks}})
		restoreDerived(l, of, endingRows, endingsOf(l, of))
	}
}

func restoreDerived[K rowKey[K], R comparable](l *look, of *link.Link, t *table[K, R], rows []R) {
	for _, row := range rows {
		if stored, found := t.in(l.Tx).get(t.key(&row)); found && stored == row {
			continue
		}
		// RankEarlyCounts has yet to come to an early link, and findEndings passes over the cold ones.
		_, early := earlyCountRows.in(l.Tx).get(key1(of.ID))
		if early || t.name == endingRows.name && l.selectCount("SELECT COUNT(*) FROM links WHERE id = ?", of.ID) == 0 {
			return
		}
		t.in(l.Tx).put(row)
		l.mended("index_missing", integrity.LinkSubject(of), "a row of %s is missing or wrong", t.name)
	}
}

// walkDerived removes the rows whose keys do not follow from their links.
func walkDerived[K rowKey[K], R any](c *checker, t *table[K, R], linkID func(*R) int64, derive func(*look, *link.Link) []R) error {
	return walk(c, t, func(l *look, row *R) {
		if l.WantLink(linkID(row)); t.name == endingRows.name {
			countRows.in(l.Tx).want(key1(linkID(row)))
		}
	}, func(l *look, row *R) {
		of, found := l.Link(linkID(row))
		if !found || !slices.ContainsFunc(derive(l, &of), func(due R) bool { return t.key(&due) == t.key(row) }) {
			t.in(l.Tx).remove(t.key(row))
			l.mended("index_stale", fmt.Sprint("link ", linkID(row)), "a row of %s does not follow from it", t.name)
		}
	})
}
