package store

func checkTables() []tableSchema { return nil }
