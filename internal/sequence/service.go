package sequence

import (
	"context"
	"fmt"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/stamp"
)

const (
	// MaxCount is the most IDs that one call takes.
	MaxCount = 100_000
	maxStep  = 1_000_000_000
)

// Service offers sequences to other programs.
type Service struct {
	Store Store
	IDs   *Allocator
	// Open holds the sequences that Leaf's route serves without a key.
	Open access.Patterns
}

// Draft asks for a sequence. It starts at 1 and has the default step unless told otherwise.
type Draft struct {
	Name        string
	Start, Step optional.Value[int64]
}

func (s *Service) Create(ctx context.Context, caller access.Caller, d Draft) (created Sequence, err error) {
	if err := admit(caller, d.Name); err != nil {
		return created, err
	}
	wanted := Sequence{Name: d.Name, Start: d.Start.Or(1), Step: d.Step.Or(DefaultStep), CreatedAt: stamp.Now()}
	wanted.Next = wanted.Start
	if err := wanted.Check(); err != nil {
		return created, err
	}
	err = s.Store.WriteSequences(ctx, func(tx Tx) error {
		return receipt.Once(ctx, tx, &created, func() error {
			if _, taken := tx.Sequence(d.Name); taken {
				return fault.New(fault.Conflict, "sequence_exists", fmt.Sprintf("the sequence %q exists", d.Name)).On("name")
			}
			created = wanted
			tx.PutSequence(created)
			tx.Record(change.Change{Kind: change.SequenceCreated, Actor: caller.AccountID, Names: []string{d.Name}})
			return nil
		})
	})
	return created, err
}

// Check refuses a start or a step that is out of range.
func (s *Sequence) Check() error {
	if s.Start < 0 || s.Start > MaxID {
		return fault.Field("start", fmt.Sprintf("start must be from 0 to %d, not %d", int64(MaxID), s.Start))
	}
	if s.Step < 1 || s.Step > maxStep {
		return fault.Field("step", fmt.Sprintf("step must be from 1 to %d, not %d", maxStep, s.Step))
	}
	return nil
}

// Next hands out count IDs, in rising order.
func (s *Service) Next(ctx context.Context, caller access.Caller, name string, count int) ([]int64, error) {
	if err := admit(caller, name); err != nil {
		return nil, err
	}
	if count < 1 || count > MaxCount {
		return nil, fault.Field("count", fmt.Sprintf("count must be from 1 to %d, not %d", MaxCount, count))
	}
	taken, err := s.IDs.gather(ctx, name, int64(count))
	if _, repeatable := receipt.ID(ctx); repeatable && fault.Settled(err) {
		taken, err = s.remember(ctx, name, taken, err)
	}
	if err != nil {
		return nil, err
	}
	return spell(taken), nil
}

// remember stores fresh as the answer to an idempotency key, or gives it back and returns the earlier answer. That also
// overrules a refusal, since the first call may have taken the sequence's last IDs.
func (s *Service) remember(ctx context.Context, name string, fresh []Segment, refusal error) (answer []Segment, err error) {
	var used bool
	err = s.Store.WriteSequences(ctx, func(tx Tx) error {
		used = false
		return receipt.Once(ctx, tx, &answer, func() error {
			answer, used = fresh, refusal == nil
			return refusal
		})
	})
	if !used && fault.Settled(err) {
		s.IDs.giveBack(name, fresh)
	}
	return answer, err
}

// Anyone is the caller who has no key.
func (s *Service) Anyone() access.Caller {
	return access.Caller{Scope: access.Scope{Sequences: s.Open}}
}

func (s *Service) Get(ctx context.Context, caller access.Caller, name string) (Sequence, error) {
	if err := admit(caller, name); err != nil {
		return Sequence{}, err
	}
	stored, found, err := s.Store.Sequence(ctx, name)
	if err == nil && !found {
		err = notFound(name)
	}
	return stored, err
}

// List gives the sequences that the caller may use, by name.
func (s *Service) List(ctx context.Context, caller access.Caller, request page.Request) (page.Of[Sequence], error) {
	if !caller.Admin && len(caller.Scope.Sequences) == 0 {
		return page.Of[Sequence]{}, access.Forbid("the key is not for sequences")
	}
	return page.Filtered(request,
		func(after string, limit int) ([]Sequence, error) { return s.Store.Sequences(ctx, after, limit) },
		func(stored *Sequence) (string, bool) { return stored.Name, admit(caller, stored.Name) == nil })
}

func admit(caller access.Caller, name string) error {
	switch err := access.CheckName("name", name); {
	case err != nil:
		return err
	case access.IsOwn(name):
		return fault.New(fault.Forbidden, "reserved_sequence", "sequences whose names start with "+access.OwnPrefix+" are Jaunt's own")
	case !caller.Admin && !caller.Scope.Sequences.Cover(name):
		return access.Forbid(fmt.Sprintf("the key is not for the sequence %q", name))
	}
	return nil
}
