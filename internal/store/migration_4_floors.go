package store

import "slices"

func floorTables() []tableSchema {
	return []tableSchema{
		{name: "sequence_floors", primaryKey: []string{"name"}, columns: slices.Concat(keyTexts(128, "name"), numbers("floor_id"))},
		{name: "bare_imports", primaryKey: []string{"account_id"}, columns: numbers("account_id")},
	}
}
