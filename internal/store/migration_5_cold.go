package store

func coldTables() []tableSchema { return nil }
