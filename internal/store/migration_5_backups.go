package store

import "slices"

func backupTables() []tableSchema {
	return []tableSchema{
		{name: "sequence_usage", primaryKey: []string{"name"}, columns: slices.Concat(keyTexts(128, "name"), numbers("utc_day", "used", "peak"))},
		{name: "restore_floor", primaryKey: []string{"id"}, columns: numbers("id", "floor_id")},
	}
}
