package store

func reviewTables() []tableSchema { return nil }
