package sequence

import (
	"context"
	"fmt"
	"slices"

	"github.com/jaunt/jaunt/internal/change"
)

// OvertakenError undoes a write whose fresh ID an import has stored meanwhile. That can only happen to a process
// that has not yet heard of the sequence's move, and Spend then tries another ID.
type OvertakenError struct{ ID int64 }

func (e *OvertakenError) Error() string {
	return fmt.Sprintf("an import has taken the ID %d", e.ID)
}

// Move keeps a sequence from ever giving an ID below floor, and reports whether that is new. The floor is stored
// beside Next, since a process may still hand back what it leased earlier.
func Move(tx Tx, name string, floor, actor int64) (moved bool) {
	s, found := tx.Sequence(name)
	if !found || floor <= max(s.Start, tx.SequenceFloor(name)) {
		return false
	}
	s.Raise(floor)
	tx.PutSequence(s)
	tx.PutSequenceFloor(name, floor)
	tx.Record(change.Change{Kind: change.SequenceMoved, ID: floor, Actor: actor, Names: []string{name}})
	return true
}

// Raise drops what lies below the start or a floor, and reports whether there was any.
func (s *Sequence) Raise(floor int64) bool {
	next, returned := s.Next, total(s.Returned)
	s.Next, s.Returned = max(s.Next, s.Start, floor), above(s.Returned, floor)
	return s.Next != next || total(s.Returned) != returned
}

// above returns the parts of segments from floor on.
func above(segments []Segment, floor int64) (kept []Segment) {
	if !slices.ContainsFunc(segments, func(s Segment) bool { return s.From < floor }) {
		return segments
	}
	for _, s := range segments {
		if s.From = max(s.From, floor); s.size() > 0 {
			kept = append(kept, s)
		}
	}
	return kept
}

// Changed makes the allocator a subscriber of the feed, which tells it of moves.
func (a *Allocator) Changed(changes []change.Change) {
	for i := range changes {
		if c := &changes[i]; c.Kind == change.SequenceMoved {
			a.raiseFloor(c.Names[0], c.ID)
		}
	}
}

func (a *Allocator) Lost(ctx context.Context) error { return a.store.SequenceFloors(ctx, a.raiseFloor) }

func (a *Allocator) raiseFloor(name string, floor int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.floors[name] = max(a.floors[name], floor)
}
