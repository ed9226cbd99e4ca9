package store

import (
	"slices"
	"strings"
)

func secondTables() []tableSchema {
	return slices.Concat(smartLinkTables(), domainTables(), checkupTables())
}

func smartLinkTables() []tableSchema {
	names := strings.Fields
	return []tableSchema{
		{name: "link_limits", primaryKey: names("link_id"), columns: numbers("link_id", "spent")},
		{
			name: "link_revisions", primaryKey: names("link_id revision"), wide: true,
			columns: slices.Concat(numbers("link_id", "revision", "actor", "created_at"), longTexts("content")),
		},
		{
			name: "link_jobs", primaryKey: names("id"),
			columns: slices.Concat(numbers("id", "space_id", "created_at", "updated_at"), keyTexts(32, "state"), longTexts("task", "progress")),
			indexes: []index{
				{name: "link_jobs_by_space", columns: names("space_id id")},
				{name: "link_jobs_by_state", columns: names("state space_id id")},
			},
		},
	}
}
