package store

func erasureTables() []tableSchema { return nil }
