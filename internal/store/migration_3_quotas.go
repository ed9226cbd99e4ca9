package store

import (
	"slices"
	"strings"
)

func quotaTables() []tableSchema {
	names := strings.Fields
	return []tableSchema{
		{
			name: "quota_overrides", primaryKey: names("holder_id holder_kind"),
			columns: slices.Concat(numbers("holder_id"), keyTexts(32, "holder_kind"), numbers("version"), longTexts("limits")),
		},
		{
			name: "quota_counts", primaryKey: names("holder_id holder_kind measure"),
			columns: slices.Concat(numbers("holder_id"), keyTexts(32, "holder_kind", "measure"), numbers("day_number", "used")),
		},
		{name: "quota_counting", primaryKey: names("id"), columns: numbers("id", "begun", "recounts")},
	}
}
