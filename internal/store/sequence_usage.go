package store

import "github.com/jaunt/jaunt/internal/sequence"

var sequenceUsageRows = newTable("sequence_usage", "name", "utc_day used peak",
	func(u *sequence.Usage) one[string] { return key1(u.Name) },
	func(u *sequence.Usage, f []any) []any { return append(f, &u.Name, &u.Day, &u.Used, &u.Peak) })

func (tx *Tx) SequenceUsage(name string) sequence.Usage {
	usage, _ := sequenceUsageRows.in(tx).get(key1(name))
	usage.Name = name
	return usage
}

func (tx *Tx) PutSequenceUsage(u sequence.Usage) { sequenceUsageRows.in(tx).put(u) }

type restoreFloor struct{ id, floor int64 }

const onlyRestoreFloor int64 = 1

var restoreFloorRows = newTable("restore_floor", "id", "floor_id",
	func(r *restoreFloor) one[int64] { return key1(r.id) },
	func(r *restoreFloor, f []any) []any { return append(f, &r.id, &r.floor) })

func (tx *Tx) RestoreFloor() int64 {
	row, _ := restoreFloorRows.in(tx).get(key1(onlyRestoreFloor))
	return row.floor
}

func (tx *Tx) PutRestoreFloor(floor int64) {
	restoreFloorRows.in(tx).put(restoreFloor{onlyRestoreFloor, floor})
}
