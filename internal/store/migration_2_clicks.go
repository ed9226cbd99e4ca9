package store

func clickTables() []tableSchema { return nil }
