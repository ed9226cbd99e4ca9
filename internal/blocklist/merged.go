package blocklist

import (
	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/region"
)

// nextID follows the ledger's turns. Each region counts its own, so among several the ID also holds the region.
func nextID(tx Tx, ledger Ledger) int64 {
	const beyondTurns = 1 << 32
	if seat := tx.Seat(); seat != 0 {
		return beyondTurns + ledger.Turn*int64(region.Last) + int64(seat)
	}
	return ledger.Turn + 1
}

// merging marks the changes of a transaction as another region's.
type merging struct{ Tx }

func (tx merging) Record(c change.Change) {
	c.Merged = true
	tx.Tx.Record(c)
}

// PutMerged stores an entry that another region has added.
func PutMerged(tx Tx, e Entry) {
	ledger := tx.BlocklistLedger()
	if _, found := tx.BlocklistEntry(e.Rule); !found && e.Kind == Pattern {
		ledger.Patterns++
	}
	tx.PutBlocklistEntry(e)
	_ = record(merging{tx}, ledger, Added, &e, access.Caller{}) // The rule was read from JSON.
}

func RemoveMerged(tx Tx, rule Rule) {
	ledger := tx.BlocklistLedger()
	e, _ := tx.BlocklistEntry(rule)
	if e.Kind == Pattern {
		ledger.Patterns--
	}
	tx.RemoveBlocklistEntry(rule)
	_ = record(merging{tx}, ledger, Removed, &e, access.Caller{}) // The rule was stored as JSON before.
}
