// Package housekeeping moves the links that nobody uses to the cold archive, where they go on working.
package housekeeping

import (
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/link"
)

// Policy says after how long links go cold. Zero is never.
type Policy struct{ Expired, Idle time.Duration }

func (p Policy) IsOn() bool { return p != Policy{} }

// Interval is the time from the start of one round to that of the next: a day, or the shortest period.
func (p Policy) Interval() time.Duration {
	return slices.Min(slices.DeleteFunc([]time.Duration{24 * time.Hour, p.Expired, p.Idle}, func(d time.Duration) bool { return d == 0 }))
}

// isDue never takes a deleted link, so the store looks for those in one table.
func (p Policy) isDue(l *link.Link, lastClick, now time.Time) bool {
	lastUse := slices.MaxFunc([]time.Time{l.CreatedAt, l.UpdatedAt, l.Behaviour().StartsAt, lastClick}, time.Time.Compare)
	expired := p.Expired > 0 && !l.ExpiresAt.IsZero() && now.Sub(l.ExpiresAt) >= p.Expired
	idle := p.Idle > 0 && now.Sub(lastUse) >= p.Idle
	return l.DeletedAt.IsZero() && (expired || idle)
}
