package store

import (
	"slices"
	"strings"
)

func profileTables() []tableSchema {
	names := strings.Fields
	return []tableSchema{
		{
			name: "space_profiles", primaryKey: names("space_id"), wide: true,
			columns: slices.Concat(numbers("space_id"), keyTexts(64, "avatar_version"), longTexts("entries")),
		},
		{
			name: "space_avatars", primaryKey: names("space_id"), wide: true,
			columns: slices.Concat(numbers("space_id"), keyTexts(64, "version", "content_type"), []column{{name: "image", kind: binary}}),
		},
	}
}
