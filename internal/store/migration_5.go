package store

import "slices"

func fifthTables() []tableSchema {
	return slices.Concat(regionTables(), gatheringTables(), backupTables(), coldTables())
}
