package sequence_test

import (
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
)

func write(t *testing.T, s *store.Store, apply func(sequence.Tx)) {
	t.Helper()
	if err := s.WriteSequences(t.Context(), func(tx sequence.Tx) error { apply(tx); return nil }); err != nil {
		t.Fatal(err)
	}
}

func wantSkip(t *testing.T, s *store.Store, skip sequence.Skip, distance int64) (to int64) {
	t.Helper()
	all, err := skip.Apply(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	for _, skipped := range all {
		if skipped.Name == "orders" {
			if to = skipped.To; to-skipped.From != distance {
				t.Errorf("got %+v, want a skip of %d", skipped, distance)
			}
		}
	}
	return to
}

func TestSkippingFollowsThePeakUseAndTheAge(t *testing.T) {
	const day = 24 * time.Hour
	storetest.Run(t, func(t *testing.T, d *storetest.Database) {
		s := d.Open(t)
		define(t, s, 1, 100)
		early, late := sequence.NewAllocator(s), sequence.NewAllocator(s)
		take(t, early, 1)
		take(t, late, 1)
		stop(t, early)
		to := wantSkip(t, s, sequence.Skip{Age: 3 * day}, sequence.MinSkip)
		stop(t, late)
		busy := sequence.NewAllocator(s)
		requireDense(t, take(t, busy, 299_800), to)
		stop(t, busy)

		// The day's use is all that was leased and not handed back, and no skip is part of it.
		wantSkip(t, s, sequence.Skip{Age: time.Minute}, 3_000_000)
		write(t, s, func(tx sequence.Tx) { sequence.NoteUse(tx, "orders", 250_000, time.Now().Add(day)) })
		to = wantSkip(t, s, sequence.Skip{Age: 2*day + time.Minute}, 9_000_000)
		seven := optional.Value[int64]{Given: true, Value: 7}
		wantSkip(t, s, sequence.Skip{By: seven, Earlier: map[string]int64{"orders": to + 100}}, 107)
	})
}

func TestSkippingStopsAtTheLargestID(t *testing.T) {
	s := storetest.At(t, "").Open(t)
	define(t, s, sequence.MaxID-9, 1)
	write(t, s, func(tx sequence.Tx) { sequence.NoteUse(tx, "orders", sequence.MaxID, time.Now()) })
	wantSkip(t, s, sequence.Skip{Age: 100_000 * time.Hour}, 10)
	if id, err := sequence.NewAllocator(s).Next(t.Context(), "orders"); err == nil {
		t.Errorf("got the ID %d", id)
	}
}

func TestOwnSequencesThatARestoreLostBeginPastIt(t *testing.T) {
	s := storetest.At(t, "").Open(t)
	wantSkip(t, s, sequence.Skip{}, 0)
	var rare int64
	write(t, s, func(tx sequence.Tx) {
		rare = sequence.NextIn(tx, "jaunt.shares")
		tx.PutSequence(sequence.Sequence{Name: "jaunt.names.7", Start: 1, Next: 1, Step: 10})
	})
	define(t, s, 1, 10)
	ids := sequence.NewAllocator(s)
	defer stop(t, ids)
	if leased, err := ids.Next(t.Context(), "jaunt.names.7"); min(rare, leased) <= sequence.MinSkip {
		t.Errorf("got the IDs %d and %d, %v", rare, leased, err)
	}
	requireDense(t, take(t, ids, 1), 1)
}
