package store

func blocklistTables() []tableSchema { return nil }
