package store

import "slices"

func secondTables(d *dialect) (statements []string) {
	for _, t := range slices.Concat(smartLinkTables(), domainTables(), checkupTables()) {
		statements = append(statements, t.create(d)...)
	}
	return statements
}

func smartLinkTables() []tableSchema { return nil }
