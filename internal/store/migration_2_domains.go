package store

func domainTables() []tableSchema { return nil }
