package store

func signInTables() []tableSchema { return nil }
