package store

import (
	"slices"
	"strings"
)

func domainTables() []tableSchema {
	names := strings.Fields
	return []tableSchema{
		{
			name: "domain_claims", primaryKey: names("host space_id"),
			columns: slices.Concat(keyTexts(300, "host"), numbers("space_id", "created_at", "proved_at"), keyTexts(64, "token", "proof")),
			indexes: []index{{name: "domain_claims_by_space", columns: names("space_id host")}},
		},
		{name: "domain_profiles", primaryKey: names("id"), columns: slices.Concat(numbers("id"), longTexts("profile"))},
		{
			name: "domain_files", primaryKey: names("domain_id name"), wide: true,
			columns: slices.Concat(numbers("domain_id"), keyTexts(64, "name"), longTexts("content")),
		},
		{
			name: "certificate_files", primaryKey: names("name"), wide: true,
			columns: slices.Concat(keyTexts(1024, "name"), numbers("modified_at"), []column{{name: "content", kind: binary}}),
		},
		{
			name: "certificate_locks", primaryKey: names("name"),
			columns: slices.Concat(keyTexts(1024, "name"), keyTexts(64, "holder"), numbers("expires_at")),
		},
	}
}
