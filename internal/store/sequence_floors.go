package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/sequence"
)

type floorRow struct {
	name  string
	floor int64
}

var floorRows = newTable("sequence_floors", "name", "floor_id",
	func(r *floorRow) one[string] { return key1(r.name) },
	func(r *floorRow, f []any) []any { return append(f, &r.name, &r.floor) })

func (tx *Tx) SequenceFloor(name string) int64 {
	row, _ := floorRows.in(tx).get(key1(name))
	return row.floor
}

func (tx *Tx) PutSequenceFloor(name string, floor int64) { floorRows.in(tx).put(floorRow{name, floor}) }

func (s *Store) SequenceFloors(ctx context.Context, visit func(name string, floor int64)) error {
	rows, err := selectRows(ctx, s.engine, floorRows, "")
	for _, row := range rows {
		visit(row.name, row.floor)
	}
	return err
}

// addNumbered inserts a record under an ID from a sequence, which is free unless an import has just brought it.
func addNumbered[K rowKey[K], R any](tx *Tx, t *table[K, R], record R, id int64) {
	if !t.in(tx).addIfFree(record) {
		tx.overtaken = &sequence.OvertakenError{ID: id}
	}
}
