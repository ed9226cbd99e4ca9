package store

import (
	"strconv"
	"testing"
)

func TestLedgerRemembersBeyondItsMemory(t *testing.T) {
	ledger := NewLedger(t.TempDir())
	defer ledger.Close()
	const keys = ledgerMemory + 100
	for i := range keys + 1 {
		// The last key is put twice.
		if err := ledger.Put(strconv.Itoa(min(i, keys-1)), [2]int64{int64(i), -1}); err != nil {
			t.Fatal(err)
		}
	}
	for key, want := range map[int][2]int64{1: {1, -1}, ledgerMemory: {ledgerMemory, -1}, keys - 1: {keys, -1}, keys: {}} {
		if got, found, err := ledger.Get(strconv.Itoa(key)); err != nil || got != want || found != (key < keys) {
			t.Errorf("key %d gives %v, %t, %v; want %v", key, got, found, err, want)
		}
	}
}
