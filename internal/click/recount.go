package click

import "context"

// Recounter mends the counters from a warehouse that all nodes share.
type Recounter interface {
	// CountedPositions returns the saved position of every journal.
	CountedPositions(ctx context.Context) (map[string]uint64, error)
	// Recount replaces the part of a link's count that was not imported.
	Recount(ctx context.Context, count Count) error
}
