package store

import "slices"

func fourthTables(d *dialect) (statements []string) {
	for _, t := range slices.Concat(signInTables(), reviewTables(), erasureTables(), shareTables()) {
		statements = append(statements, t.create(d)...)
	}
	return statements
}
