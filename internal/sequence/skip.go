package sequence

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/optional"
)

const (
	MinSkip = 1_000_000
	// MaxSkip keeps a mistyped number from using up every sequence.
	MaxSkip    = 1_000_000_000_000_000
	skipFactor = 10
	skipAtOnce = 256
	// Unfounded stands for those of Jaunt's own sequences that a restored copy lacks, such as a later namespace's.
	Unfounded = access.OwnPrefix + "*"
)

// Skip moves the sequences of a restored copy past the IDs that were given after it was taken.
type Skip struct {
	Age time.Duration
	// By replaces the distance that follows from Age.
	By optional.Value[int64]
	// Earlier has, by name, where earlier restores began.
	Earlier map[string]int64
}

type Skipped struct {
	Name string `json:"name"`
	// To is the least ID that the sequence may still give. Beyond MaxID, it gives none.
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

func (k *Skip) distance(peak int64) int64 {
	if k.By.Given {
		return k.By.Value
	}
	factor := skipFactor * daysOf(k.Age)
	return max(min(peak, MaxID/factor+1)*factor, MinSkip)
}

func (k *Skip) target(name string, next, peak int64) int64 {
	if access.IsOwn(name) {
		next = max(next, k.Earlier[Unfounded])
	}
	return min(max(next, k.Earlier[name])+k.distance(peak), MaxID+1)
}

// Apply also discards what was handed back. After an interruption it may run again, and then skips further.
func (k *Skip) Apply(ctx context.Context, store Store) (all []Skipped, err error) {
	for after := ""; ; {
		page, err := store.Sequences(ctx, after, skipAtOnce)
		if err != nil {
			return nil, err
		} else if len(page) == 0 {
			break
		}
		skipped := make([]Skipped, len(page))
		err = store.WriteSequences(ctx, func(tx Tx) error {
			for i := range page {
				skipped[i] = k.move(tx, page[i].Name)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		all, after = append(all, skipped...), page[len(page)-1].Name
	}
	unfounded := Skipped{Name: Unfounded}
	err = store.WriteSequences(ctx, func(tx Tx) error {
		unfounded.From = max(tx.RestoreFloor(), 1)
		unfounded.To = k.target(Unfounded, unfounded.From, 0)
		tx.PutRestoreFloor(unfounded.To)
		return nil
	})
	return append(all, unfounded), err
}

func (k *Skip) move(tx Tx, name string) Skipped {
	s, _ := tx.Sequence(name)
	s.passRestore(tx)
	skipped := Skipped{Name: name, From: s.Next, To: k.target(name, s.Next, peakUse(tx, &s, time.Now().Add(-k.Age)))}
	// Regions share their floors. Writing one would move this region's clock, and so hide the restore from the others.
	if tx.Seat() != 0 || !Move(tx, name, skipped.To, 0) {
		s.Raise(skipped.To)
		tx.PutSequence(s)
	}
	return skipped
}

// passRestore moves an unused sequence of Jaunt's own past the IDs of a namesake that a restore may have lost.
func (s *Sequence) passRestore(tx Tx) {
	if s.Next == s.Start && access.IsOwn(s.Name) {
		s.Raise(tx.RestoreFloor())
	}
}
