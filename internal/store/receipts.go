package store

import (
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/receipt"
)

var receiptRows = newTable("receipts", "id", "created_at sealed",
	func(r *receipt.Receipt) one[string] { return key1(r.ID) },
	func(r *receipt.Receipt, f []any) []any { return append(f, &r.ID, (*micros)(&r.CreatedAt), &r.Sealed) })

// Receipt has the transaction commit if there is one. An answer from it acknowledges its write, which a synchronous
// replica may lack if the first commit was cut short.
func (tx *Tx) Receipt(id string) (receipt.Receipt, bool) {
	r, found := receiptRows.in(tx).get(key1(id))
	tx.wrote = tx.wrote || found && tx.engine.shared
	return r, found
}

// AddReceipt also names the receipt in its caller's changes, which are kept as long. A link's receipt holds only its ID,
// but that of a verdict on it holds the note.
func (tx *Tx) AddReceipt(r receipt.Receipt) {
	receiptRows.in(tx).add(r)
	for i := tx.turnStart; i < len(tx.changes); i++ {
		if kind := tx.changes[i].Kind; kind == change.LinkReviewed || kind.Subject() != "link" && kind.Subject() != "name" {
			tx.changes[i].Receipt = r.ID
		}
	}
}

// voidReceipt keeps the row, so that a repeated request is refused and not done again.
func voidReceipt(tx *Tx, id string) {
	if r, found := tx.Receipt(id); found {
		r.Sealed = []byte{0}
		receiptRows.in(tx).put(r)
	}
}
