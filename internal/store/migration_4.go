package store

import "slices"

func fourthTables(d *dialect) (statements []string) {
	for _, t := range slices.Concat(
		listTables(), signInTables(), reviewTables(), erasureTables(), profileTables(), shareTables(),
		yourlsTables(),
		importTables(), floorTables(), busTables(), leaseTables(),
	) {
		statements = append(statements, t.create(d)...)
	}
	return statements
}
