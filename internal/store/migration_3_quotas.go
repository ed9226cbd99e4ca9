package store

func quotaTables() []tableSchema { return nil }
