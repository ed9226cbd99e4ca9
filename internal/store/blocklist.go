package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/blocklist"
)

const onlyLedger = 1

type blocklistLedger struct {
	id int64
	blocklist.Ledger
}

type blocklistEntry struct {
	digest string
	blocklist.Entry
}

var blocklistLedgerRows = newTable("blocklist_ledger", "id", "turn patterns",
	func(l *blocklistLedger) one[int64] { return key1(l.id) },
	func(l *blocklistLedger, f []any) []any { return append(f, &l.id, &l.Turn, &l.Patterns) })

var blocklistRows = newTable("blocklist_entries", "digest", "action kind id creator created_at target reason",
	func(e *blocklistEntry) one[string] { return key1(e.digest) },
	func(e *blocklistEntry, f []any) []any {
		return append(f, &e.digest, (*string)(&e.Action), (*string)(&e.Kind), &e.ID, &e.Creator, (*micros)(&e.CreatedAt), &e.Value, &e.Reason)
	})

func (s *Store) WriteBlocklist(ctx context.Context, apply func(blocklist.Tx) error) error {
	return s.write(ctx, nil, func(tx *Tx) error { return apply(tx) })
}

func (s *Store) BlocklistLedger(ctx context.Context) (blocklist.Ledger, error) {
	row, _, err := readRow(ctx, s.engine, blocklistLedgerRows, one[int64]{onlyLedger})
	return row.Ledger, err
}

func (s *Store) BlocklistEntries(ctx context.Context, afterID int64, limit int) ([]blocklist.Entry, error) {
	rows, err := selectRows(ctx, s.engine, blocklistRows, "WHERE id > ? ORDER BY id LIMIT ?", afterID, limit)
	entries := make([]blocklist.Entry, len(rows))
	for i := range rows {
		entries[i] = rows[i].Entry
	}
	return entries, err
}

func (tx *Tx) BlocklistLedger() blocklist.Ledger {
	row, _ := blocklistLedgerRows.in(tx).get(one[int64]{onlyLedger})
	return row.Ledger
}

func (tx *Tx) PutBlocklistLedger(l blocklist.Ledger) {
	blocklistLedgerRows.in(tx).put(blocklistLedger{onlyLedger, l})
}

func (tx *Tx) BlocklistEntry(rule blocklist.Rule) (blocklist.Entry, bool) {
	row, found := blocklistRows.in(tx).get(key1(rule.Digest()))
	return row.Entry, found
}

func (tx *Tx) PutBlocklistEntry(e blocklist.Entry) {
	blocklistRows.in(tx).put(blocklistEntry{e.Digest(), e})
}

func (tx *Tx) RemoveBlocklistEntry(rule blocklist.Rule) {
	blocklistRows.in(tx).remove(key1(rule.Digest()))
}
