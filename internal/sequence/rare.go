package sequence

import "github.com/jaunt/jaunt/internal/stamp"

// NextIn draws an ID inside a transaction, and founds the sequence if it must. It leases no segment, so it is for
// things that are rare, and their IDs are in the order of their commits.
func NextIn(tx Tx, name string) int64 {
	s, found := tx.Sequence(name)
	if !found {
		s = Sequence{Name: name, Start: 1, Step: 1, Next: 1, CreatedAt: stamp.Now()}
	}
	s.passRestore(tx)
	before := s.Next
	if seat := tx.Seat(); seat != 0 {
		s.Next, _ = seat.Block(s.Next)
	}
	s.Next++
	tx.PutSequence(s)
	NoteUse(tx, name, s.Next-before, stamp.Now())
	return s.Next - 1
}
