package store

import "strings"

func importTables() []tableSchema {
	return []tableSchema{{
		name: "imported_counts", primaryKey: strings.Fields("link_id"),
		columns: numbers("link_id", "space_id", "visits", "bots", "logged_clicks", "logged_bots", "last_at"),
		indexes: []index{{name: "imported_counts_by_space", columns: strings.Fields("space_id")}},
	}}
}
