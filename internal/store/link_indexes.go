package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/jaunt/jaunt/internal/link"
)

type (
	markRow struct{ spaceID, mark, createdAt, linkID int64 }
	// rankRow repeats a link's count beside its space, so that one index has the space in the order of clicks.
	rankRow struct{ linkID, spaceID, clicks int64 }
	// endingRow is for a link whose last click is near enough to its expiry that it is, or may become, expiring.
	endingRow struct{ spaceID, createdAt, linkID, expiresAt, lastAt int64 }
)

var markRows = newTable("link_marks", "space_id mark created_at link_id", "",
	func(m *markRow) four[int64, int64, int64, int64] {
		return key4(m.spaceID, m.mark, m.createdAt, m.linkID)
	},
	func(m *markRow, f []any) []any { return append(f, &m.spaceID, &m.mark, &m.createdAt, &m.linkID) })

var rankRows = newTable("link_ranks", "link_id", "space_id clicks",
	func(r *rankRow) one[int64] { return key1(r.linkID) },
	func(r *rankRow, f []any) []any { return append(f, &r.linkID, &r.spaceID, &r.clicks) })

var endingRows = newTable("link_endings", "space_id created_at link_id", "expires_at last_at",
	func(e *endingRow) three[int64, int64, int64] { return key3(e.spaceID, e.createdAt, e.linkID) },
	func(e *endingRow, f []any) []any {
		return append(f, &e.spaceID, &e.createdAt, &e.linkID, &e.expiresAt, &e.lastAt)
	})

func marksOf(l *link.Link) (rows []markRow) {
	for _, mark := range l.Marks() {
		rows = append(rows, markRow{l.SpaceID, int64(mark), toMicros(l.CreatedAt), l.ID})
	}
	return rows
}

func (tx *Tx) listNew(l *link.Link) {
	for _, mark := range marksOf(l) {
		markRows.in(tx).add(mark)
	}
	rankRows.in(tx).add(rankRow{linkID: l.ID, spaceID: l.SpaceID})
}

// listChanged writes only what differs, which for most edits is nothing.
func (tx *Tx) listChanged(old, l *link.Link) {
	before, after := marksOf(old), marksOf(l)
	for _, mark := range before {
		if !slices.Contains(after, mark) {
			markRows.in(tx).remove(markRows.key(&mark))
		}
	}
	for _, mark := range after {
		if !slices.Contains(before, mark) {
			markRows.in(tx).put(mark)
		}
	}
	if id := l.ID; !old.ExpiresAt.Equal(l.ExpiresAt) {
		if tx.removeEnding(old); !l.ExpiresAt.IsZero() {
			tx.deferred = append(tx.deferred, func() { tx.findEndings([]int64{id}) })
		}
	}
}

func (tx *Tx) removeEnding(l *link.Link) {
	endingRows.in(tx).remove(key3(l.SpaceID, toMicros(l.CreatedAt), l.ID))
}

// indexCounts follows a write to the links' counts, whose rows it needs locked. Only the engine knows their sums.
func (tx *Tx) indexCounts(linkIDs []int64) {
	_ = byKeys([]string{"link_id"}, keysOf(linkIDs), func(condition string, args []any) error {
		tx.exec("UPDATE link_ranks SET clicks = COALESCE((SELECT c.clicks FROM link_counts c WHERE c.link_id = link_ranks.link_id), 0)"+
			condition, args...)
		return tx.err
	})
	tx.findEndings(linkIDs)
}

func (tx *Tx) findEndings(linkIDs []int64) {
	if tx.err != nil {
		return
	}
	var found []endingRow
	near := fmt.Sprint(" AND l.expires_at <> 0 AND c.last_at <> 0 AND l.expires_at - c.last_at <= ", 2*link.ExpiringSpan.Microseconds())
	tx.err = byKeys([]string{"c.link_id"}, keysOf(linkIDs), func(condition string, args []any) error {
		const query = "SELECT l.space_id, l.created_at, l.id, l.expires_at, c.last_at FROM link_counts c JOIN links l ON l.id = c.link_id"
		return tx.engine.each(context.Background(), tx.sql, query+condition+near+tx.engine.awaitingCommits(), args, endingRows.collect(&found))
	})
	rows := make([]*endingRow, len(found))
	for i := range found {
		rows[i] = &found[i]
	}
	endingRows.insert(tx, rows, endingRows.overwriting(tx.engine.dialect, endingRows.valueColumns()))
}
