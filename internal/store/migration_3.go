package store

import "slices"

func thirdTables() []tableSchema {
	return slices.Concat(blocklistTables(), quotaTables(), eventTables())
}
