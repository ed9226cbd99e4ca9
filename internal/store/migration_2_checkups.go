package store

func checkupTables() []tableSchema { return nil }
