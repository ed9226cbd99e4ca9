package backup

import "github.com/jaunt/jaunt/internal/sequence"

// Restored tells what was done to make an older copy of the records safe.
type Restored struct {
	Skipped []sequence.Skipped
	// OtherRegions were part of the installation, and not retired.
	OtherRegions []int
	// Unnoted is why later restores from the same place will not know of this one.
	Unnoted error
}
