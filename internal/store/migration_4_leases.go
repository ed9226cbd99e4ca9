package store

import "slices"

func leaseTables() []tableSchema {
	return []tableSchema{{
		name: "leases", primaryKey: []string{"name"},
		columns: slices.Concat(keyTexts(128, "name"), keyTexts(64, "holder"), numbers("renewals")),
	}}
}
