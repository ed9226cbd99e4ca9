package store

func webhookSecretTables() []tableSchema { return nil }
