package store

import (
	"slices"
	"strings"
)

func blocklistTables() []tableSchema {
	names := strings.Fields
	return []tableSchema{
		{name: "blocklist_ledger", primaryKey: names("id"), columns: numbers("id", "turn", "patterns")},
		{
			name: "blocklist_entries", primaryKey: names("digest"),
			columns: slices.Concat(keyTexts(32, "digest", "action", "kind"), numbers("id", "creator", "created_at"), longTexts("target", "reason")),
			indexes: []index{{name: "blocklist_entries_by_id", columns: names("id")}},
		},
	}
}
