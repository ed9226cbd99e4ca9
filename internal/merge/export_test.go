package merge

import (
	"maps"
	"slices"
)

func Tables() []string { return slices.Sorted(maps.Keys(byTable)) }
