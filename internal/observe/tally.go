package observe

import (
	"sync/atomic"
	"time"
)

// Bounds are the upper ends of the buckets. The alert rules need those at 50 and 100 ms.
var Bounds = [...]time.Duration{
	100 * time.Microsecond, 250 * time.Microsecond, time.Millisecond, 2500 * time.Microsecond, 5 * time.Millisecond,
	10 * time.Millisecond, 25 * time.Millisecond, 50 * time.Millisecond, 100 * time.Millisecond, 250 * time.Millisecond,
	time.Second, 2500 * time.Millisecond, 10 * time.Second,
}

const maxOutcomes = len(VisitOutcomes)

// Tally counts answers by outcome and duration. Its stripes let many cores count without sharing a cache line.
type Tally [16]struct {
	counts       [maxOutcomes][len(Bounds) + 1]atomic.Uint64
	microseconds atomic.Int64
	_            [56]byte
}

func (t *Tally) add(stripe uint32, outcome int, took time.Duration) {
	bucket := 0
	for bucket < len(Bounds) && took > Bounds[bucket] {
		bucket++
	}
	own := &t[stripe%uint32(len(t))]
	own.counts[outcome][bucket].Add(1)
	// Nanoseconds would overflow within days on a node with many open streams.
	own.microseconds.Add((took + time.Microsecond/2).Microseconds())
}

// Sums is a Tally at one moment.
type Sums struct {
	ByOutcome [maxOutcomes]uint64
	// Within counts the answers that took no longer than each of Bounds.
	Within  [len(Bounds)]uint64
	Count   uint64
	Seconds float64
}

func (t *Tally) sums() (s Sums) {
	for bucket := range len(Bounds) + 1 {
		for stripe := range t {
			for outcome := range maxOutcomes {
				count := t[stripe].counts[outcome][bucket].Load()
				s.ByOutcome[outcome] += count
				s.Count += count
			}
		}
		if bucket < len(Bounds) {
			s.Within[bucket] = s.Count
		}
	}
	for stripe := range t {
		s.Seconds += float64(t[stripe].microseconds.Load()) / 1e6
	}
	return s
}
