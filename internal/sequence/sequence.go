// Package sequence hands out short, nearly consecutive numbers that never repeat. A process leases a segment of a
// sequence at a time, and counts through it in memory.
package sequence

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	DefaultStep = 1000
	// MaxID is the last number that JavaScript reads exactly.
	MaxID = 1<<53 - 1
)

// Jaunt's own sequences.
const (
	Links      = "jaunt.links"
	Domains    = "jaunt.domains"
	Accounts   = "jaunt.accounts"
	Spaces     = "jaunt.spaces"
	Keys       = "jaunt.keys"
	Namespaces = "jaunt.namespaces"
)

// Segment is the numbers from From up to, but not including, To.
type Segment struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

func (s Segment) size() int64 { return s.To - s.From }

type Sequence struct {
	Name string
	// Step is the size of a segment at rest.
	Start, Step int64
	// Next is the first number that has never been leased.
	Next int64
	// Returned holds, in order, what stopped processes handed back.
	Returned  []Segment
	CreatedAt time.Time
}

type Store interface {
	// WriteSequences runs apply in a durable transaction, perhaps more than once.
	WriteSequences(ctx context.Context, apply func(Tx) error) error
	Sequence(ctx context.Context, name string) (Sequence, bool, error)
	Sequences(ctx context.Context, after string, limit int) ([]Sequence, error)
	SequenceFloors(ctx context.Context, visit func(name string, floor int64)) error
}

type Tx interface {
	change.Log
	receipt.Tx
	Sequence(name string) (Sequence, bool)
	PutSequence(Sequence)
	// SequenceFloor is 0 for a sequence that was never moved. It needs the sequence read first, which locks it.
	SequenceFloor(name string) int64
	PutSequenceFloor(name string, floor int64)
	// SequenceUsage too needs the sequence read first.
	SequenceUsage(name string) Usage
	PutSequenceUsage(Usage)
	// RestoreFloor is 0 unless the database has been restored.
	RestoreFloor() int64
	PutRestoreFloor(floor int64)
	// Seat is the region whose blocks may be drawn, or 0 for all numbers.
	Seat() region.ID
}

// lease takes up to size numbers: returned ones if there are any, and otherwise new ones.
func (s *Sequence) lease(size int64, seat region.ID) (leased []Segment, err error) {
	s.Returned = slices.Clone(s.Returned)
	if leased = cut(&s.Returned, size); len(leased) > 0 {
		return leased, nil
	}
	if seat == 0 {
		leased = append(leased, s.advance(s.Next, s.Next+size))
	}
	// A lease is a list of blocks, so a huge step is not taken at its word.
	for lacking := min(size, maxGrownLease); seat != 0 && lacking > 0 && s.Next <= MaxID; {
		from, end := seat.Block(s.Next)
		block := s.advance(from, min(end, from+lacking))
		leased, lacking = append(leased, block), lacking-block.size()
	}
	if leased = slices.DeleteFunc(leased, func(part Segment) bool { return part.size() == 0 }); len(leased) == 0 {
		return nil, fault.New(fault.Conflict, "sequence_exhausted",
			fmt.Sprintf("the sequence %q has reached the largest ID, %d", s.Name, int64(MaxID)))
	}
	return leased, nil
}

// advance takes as much of a stretch as lies within the largest ID.
func (s *Sequence) advance(from, to int64) Segment {
	s.Next = min(to, MaxID+1)
	return Segment{From: min(from, s.Next), To: s.Next}
}

func (s *Sequence) takeBack(unused []Segment) {
	s.Returned = merged(slices.Concat(s.Returned, unused))
	if last := len(s.Returned) - 1; last >= 0 && s.Returned[last].To == s.Next {
		s.Next, s.Returned = s.Returned[last].From, s.Returned[:last]
	}
}

// cut removes up to size numbers from the front of segments.
func cut(segments *[]Segment, size int64) (front []Segment) {
	for size > 0 && len(*segments) > 0 {
		first := &(*segments)[0]
		part := Segment{From: first.From, To: min(first.To, first.From+size)}
		front, size, first.From = append(front, part), size-part.size(), part.To
		if first.size() == 0 {
			*segments = (*segments)[1:]
		}
	}
	return front
}

// merged sorts segments in place, and joins those that touch.
func merged(segments []Segment) []Segment {
	slices.SortFunc(segments, func(a, b Segment) int { return cmp.Compare(a.From, b.From) })
	joined := segments[:0]
	for _, s := range segments {
		if last := len(joined) - 1; last >= 0 && joined[last].To == s.From {
			joined[last].To = s.To
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

func spell(segments []Segment) []int64 {
	ids := make([]int64, 0, total(segments))
	for _, s := range merged(segments) {
		for id := s.From; id < s.To; id++ {
			ids = append(ids, id)
		}
	}
	return ids
}

func total(segments []Segment) (sum int64) {
	for _, s := range segments {
		sum += s.size()
	}
	return sum
}

func notFound(name string) error {
	return fault.New(fault.NotFound, "sequence_not_found", fmt.Sprintf("there is no sequence %q", text.Excerpt(name)))
}
