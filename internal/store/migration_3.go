package store

import "slices"

func thirdTables(d *dialect) (statements []string) {
	for _, t := range slices.Concat(blocklistTables(), quotaTables(), eventTables()) {
		statements = append(statements, t.create(d)...)
	}
	return statements
}
