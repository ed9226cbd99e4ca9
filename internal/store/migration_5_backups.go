package store

func backupTables() []tableSchema { return nil }
