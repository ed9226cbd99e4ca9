package store

import (
	"slices"
	"strings"
)

func checkupTables() []tableSchema {
	names := strings.Fields
	return []tableSchema{
		{name: "miss_logs", primaryKey: names("domain_id"), columns: numbers("domain_id", "cleared_at")},
		{
			name: "misses", primaryKey: names("domain_id path"),
			columns: slices.Concat(numbers("domain_id"), keyTexts(256, "path"),
				numbers("visits", "first_seen", "last_seen"), longTexts("referrer")),
		},
		{name: "title_lookups", primaryKey: names("link_id"), columns: numbers("link_id", "url_digest", "tries", "due_at", "by_owner")},
		{name: "link_failures", primaryKey: names("link_id"), columns: slices.Concat(numbers("link_id"), longTexts("streaks"))},
		{name: "check_rounds", primaryKey: names("id"), columns: numbers("id", "started_at", "after_id", "finished", "holder", "held_until")},
	}
}
