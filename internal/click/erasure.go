package click

import (
	"time"

	"github.com/jaunt/jaunt/internal/region"
)

// Erasure tells every region that a link's clicks before a time are erased. Regions send it to each other, so its
// JSON never changes.
type Erasure struct {
	LinkID int64     `json:"link_id"`
	Before time.Time `json:"before"`
	// Region took the request, and Warehouse names the one in which it has erased them.
	Region    region.ID `json:"region"`
	Warehouse string    `json:"warehouse"`
	// Position orders the erasures of one database, as that has heard of them.
	Position int64 `json:"position"`
}
