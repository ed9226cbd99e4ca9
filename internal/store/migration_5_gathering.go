package store

import "slices"

func gatheringTables() []tableSchema {
	return []tableSchema{
		{name: "gather_marks", primaryKey: []string{"name"}, columns: slices.Concat(keyTexts(128, "name"), numbers("reached"))},
		{name: "early_counts", primaryKey: []string{"link_id"}, columns: numbers("link_id")},
		{
			name: "click_erasures", primaryKey: []string{"link_id"},
			columns: slices.Concat(numbers("link_id", "erased_before", "region", "log_position"), keyTexts(64, "warehouse")),
			indexes: []index{{name: "click_erasures_by_position", columns: []string{"log_position"}}},
		},
	}
}
