package sequence

import (
	"time"

	"github.com/jaunt/jaunt/internal/access"
)

const day = 24 * time.Hour

// Usage is how far leases move a sequence in a day, which tells a restore how far to skip. Each region has its own.
type Usage struct {
	Name string
	// Used is for Day, which counts from 1970 in UTC. Peak is the most of any earlier one.
	Day, Used, Peak int64
}

// NoteUse takes a negative distance for what was handed back.
func NoteUse(tx Tx, name string, distance int64, now time.Time) {
	if distance == 0 {
		return
	}
	u := tx.SequenceUsage(name)
	if today := now.Unix() / int64(day.Seconds()); today != u.Day {
		u.Day, u.Used, u.Peak = today, 0, max(u.Peak, u.Used)
	}
	u.Used = max(u.Used+distance, 0)
	tx.PutSequenceUsage(u)
}

// peakUse is never below one segment, or below the mean, which also covers the time before use was recorded.
func peakUse(tx Tx, s *Sequence, until time.Time) int64 {
	u := tx.SequenceUsage(s.Name)
	peak := max(u.Peak, u.Used, s.Step)
	if tx.Seat() != 0 {
		return peak // Here no floor tells the IDs that were skipped from those that were used.
	}
	first := max(s.Start, tx.SequenceFloor(s.Name))
	if access.IsOwn(s.Name) {
		first = max(first, tx.RestoreFloor())
	}
	return max(peak, (s.Next-first)/daysOf(until.Sub(s.CreatedAt)))
}

// daysOf counts a day that has begun.
func daysOf(period time.Duration) int64 { return max(int64((period-1)/day)+1, 1) }
