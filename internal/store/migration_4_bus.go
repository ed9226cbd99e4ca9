package store

func busTables() []tableSchema {
	return []tableSchema{{name: "published_lanes", primaryKey: []string{"lane"}, columns: numbers("lane", "published_to")}}
}
