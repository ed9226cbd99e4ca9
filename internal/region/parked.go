package region

import "time"

// MaxSkew is how far ahead of this region's clock a write may be stamped.
const MaxSkew = 5 * time.Minute

// Reason says why something is parked. It is stored.
type Reason string

const (
	NewerVersion Reason = "newer_version"
	WildClock    Reason = "wild_clock"
	// Failed is for a record that this release cannot read or store.
	Failed Reason = "failed"
)

// Parked is a message, or a part of one, that waits until it can be applied.
type Parked struct {
	// ID is the digest of Body, so that a repeat is parked once.
	ID       string
	Region   ID
	Reason   Reason
	Detail   string
	ParkedAt time.Time
	Body     []byte
}
