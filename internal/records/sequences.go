package records

import (
	"cmp"
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/sequence"
)

type sequenceLine struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Next is the least ID that the sequence may still give.
	Next      *int64    `json:"next"`
	Start     *int64    `json:"start,omitzero"`
	Step      int64     `json:"step,omitzero"`
	CreatedAt time.Time `json:"created_at,omitzero"`
}

// travels reports the sequences of Jaunt's own whose IDs are in a file.
func travels(name string) bool { return name == sequence.Accounts || name == sequence.Spaces }

func (l *sequenceLine) sequence() sequence.Sequence {
	start := *cmp.Or(l.Start, new(min(1, *l.Next)))
	return sequence.Sequence{Name: l.Name, Start: start, Next: start, Step: cmp.Or(l.Step, sequence.DefaultStep), CreatedAt: l.CreatedAt}
}

func (l *sequenceLine) clean(access.Caller) error {
	switch err := access.CheckName("name", l.Name); {
	case err != nil:
		return err
	case l.Next == nil:
		return fault.Field("next", "next is required: the least ID that the sequence may still give")
	case travels(l.Name):
		return checkID("next", min(*l.Next, max(1, *l.Next-1)))
	case access.IsOwn(l.Name):
		return fault.New(fault.Forbidden, "reserved_sequence",
			fmt.Sprintf("of Jaunt's own sequences only %s and %s can be moved", sequence.Accounts, sequence.Spaces))
	}
	wanted := l.sequence()
	return cmp.Or(checkNext("next", *l.Next), wanted.Check(), cleanTime("created_at", &l.CreatedAt))
}

func (l *sequenceLine) subject() string   { return fmt.Sprintf("sequence %q", l.Name) }
func (l *sequenceLine) related() []string { return nil }
func (l *sequenceLine) want(Prefetch)     {}

func (l *sequenceLine) place(b *batch) (v verdict, err error) {
	if travels(l.Name) {
		return v, nil // makeRoom has moved it.
	}
	stored, found := b.Sequence(l.Name)
	if v.added = !found; !found {
		stored = l.sequence()
		stored.CreatedAt = cmp.Or(stored.CreatedAt, b.now)
		b.PutSequence(stored)
		b.Record(change.Change{Kind: change.SequenceCreated, Actor: b.caller.AccountID, Names: []string{l.Name}})
	}
	v.compare("start", l.Start == nil || *l.Start == stored.Start)
	v.compare("step", l.Step == 0 || l.Step == stored.Step)
	floor := b.SequenceFloor(l.Name)
	if !b.move(b, l.Name, *l.Next) {
		return v, nil
	}
	if first := max(floor, stored.Start); stored.Next > first {
		v.note = fmt.Sprintf("it now gives no ID below %d, but has already given some from %d on, which the source may have given too", *l.Next, first)
	}
	v.added = true
	return v, nil
}
