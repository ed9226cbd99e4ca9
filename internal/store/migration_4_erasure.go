package store

import (
	"slices"
	"strings"
)

func erasureTables() []tableSchema {
	names := strings.Fields
	return []tableSchema{
		{
			name: "erasures", primaryKey: names("kind id"),
			columns: slices.Concat(keyTexts(32, "kind"), numbers("id", "passes", "due_at")),
			indexes: []index{{name: "erasures_by_due", columns: names("due_at")}},
		},
		{name: "anonymous_home", primaryKey: names("id"), columns: numbers("id", "account_id", "space_id")},
	}
}
