package store

import "context"

type limitRow struct{ linkID, spent int64 }

var limitRows = newTable("link_limits", "link_id", "spent",
	func(r *limitRow) one[int64] { return key1(r.linkID) },
	func(r *limitRow, f []any) []any { return append(f, &r.linkID, &r.spent) })

func (tx *Tx) WantSpent(linkID int64) { limitRows.in(tx).want(key1(linkID)) }
func (tx *Tx) PutSpent(linkID, clicks int64) {
	tx.spent = true
	limitRows.in(tx).put(limitRow{linkID, clicks})
}

func (tx *Tx) Spent(linkID int64) int64 {
	row, _ := limitRows.in(tx).get(key1(linkID))
	return row.spent
}

func (s *Store) SpentClicks(ctx context.Context, linkIDs []int64) (map[int64]int64, error) {
	spent := map[int64]int64{}
	return spent, readRows(ctx, s.engine, limitRows, keysOf(linkIDs), func(r *limitRow) { spent[r.linkID] = r.spent })
}
