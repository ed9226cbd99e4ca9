package store

import (
	"slices"
	"strings"
)

func regionTables() []tableSchema {
	names := strings.Fields
	return []tableSchema{
		{
			name: "region_state", primaryKey: names("id"),
			columns: slices.Concat(numbers("id", "region", "clock", "dealt", "ready"), longTexts("token", "copying")),
		},
		{name: "regions", primaryKey: names("id"), columns: slices.Concat(numbers("id", "joined_at", "retired_at"), longTexts("token"))},
		{
			name: "region_peers", primaryKey: names("id"),
			columns: slices.Concat(numbers("id", "read_to", "heard", "in_stream", "parked"), longTexts("said")),
		},
		{
			name: "region_records", primaryKey: names("kind record_key"), wide: true,
			columns: slices.Concat(keyTexts(32, "kind"), keyTexts(1100, "record_key"), numbers("log_position"), longTexts("body")),
			indexes: []index{{name: "region_records_by_position", columns: names("log_position"), only: "log_position > 0"}},
		},
		{name: "region_waiters", primaryKey: names("slot"), columns: slices.Concat(keyTexts(32, "slot"), longTexts("waiters"))},
		{name: "region_grants", primaryKey: names("slot"), columns: slices.Concat(keyTexts(32, "slot"), numbers("region", "until_clock", "claims"))},
		{
			name: "region_parked", primaryKey: names("id"), wide: true,
			columns: slices.Concat(keyTexts(32, "id", "reason"), numbers("region", "parked_at"), longTexts("detail"), []column{{name: "body", kind: binary}}),
		},
		{
			name: "region_conflicts", primaryKey: names("id"),
			columns: slices.Concat(numbers("id", "subject_id", "space_id", "account_id", "namespace_id", "domain_id", "region", "created_at", "dismissed_at"),
				keyTexts(32, "contest"), longTexts("wanted", "given")),
			indexes: []index{
				{name: "region_conflicts_by_age", columns: names("created_at id")},
				{name: "region_conflicts_by_space", columns: names("space_id created_at id")},
				{name: "region_conflicts_by_account", columns: names("account_id created_at id")},
			},
		},
		{name: "namespace_homes", primaryKey: names("namespace_id"), columns: numbers("namespace_id", "region")},
	}
}
