package store

import (
	"slices"
	"strings"
)

func shareTables() []tableSchema {
	names := strings.Fields
	return []tableSchema{{
		name: "shares", primaryKey: names("hash"),
		columns: slices.Concat(keyTexts(64, "hash"), numbers("id", "space_id", "creator", "link_id", "created_at", "expires_at"), longTexts("name", "tag")),
		indexes: []index{
			{name: "shares_by_id", columns: names("id")},
			{name: "shares_by_space", columns: names("space_id id")},
			{name: "shares_by_creator", columns: names("creator")},
		},
	}}
}
