package store

func eventTables() []tableSchema { return nil }
