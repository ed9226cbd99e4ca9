package store

import "slices"

func fourthTables() []tableSchema {
	return slices.Concat(
		listTables(), signInTables(), reviewTables(), erasureTables(), profileTables(), shareTables(),
		yourlsTables(),
		importTables(), floorTables(), busTables(), leaseTables(),
	)
}
