package store

import (
	"slices"
	"strings"
)

func coldTables() []tableSchema {
	names := strings.Fields
	return []tableSchema{
		{
			// It mirrors links, down to the ends of its indexes' names, so that one query serves both.
			name: "cold_links", primaryKey: names("id"),
			columns: slices.Concat(
				numbers("id", "space_id", "domain_id", "creator", "flags", "created_at", "updated_at", "expires_at", "deleted_at"),
				keyTexts(1024, "code", "external_id"), longTexts("source", "url", "title", "details")),
			indexes: []index{
				{name: "cold_links_by_age", columns: names("space_id created_at id")},
				{name: "cold_links_by_external_id", columns: names("space_id external_id created_at id"), only: "external_id <> ''"},
				{name: "cold_links_by_code", columns: names("space_id code id")},
				{name: "cold_links_by_expiry", columns: names("space_id created_at id expires_at"), only: "expires_at <> 0"},
			},
		},
		{name: "cold_rounds", primaryKey: names("id"), columns: numbers("id", "started_at", "after_id", "finished")},
	}
}
