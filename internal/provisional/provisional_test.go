package provisional

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/space"
)

func TestWithoutRegionsNothingIsAllocated(t *testing.T) {
	var j *Judge
	ctx, views := t.Context(), make([]link.View, 3)
	allocations := testing.AllocsPerRun(10, func() {
		if j.Code(ctx, &link.Link{}) || j.Handle(ctx, &space.Space{}) || j.Name(ctx, &name.Binding{}) ||
			j.Username(ctx, &account.Account{Username: "ada"}) || j.Codes(ctx, views).At(2) {
			t.Error("something is provisional")
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// countingStore has no other region, so that every judgement is one read.
type countingStore struct {
	merge.Store
	reads int
	err   error
}

func (s *countingStore) Roster(context.Context) (region.Roster, error) {
	s.reads++
	return nil, s.err
}

func TestAFailedReadIsProvisionalAndADrawnCodeNeedsNone(t *testing.T) {
	store := &countingStore{err: errors.New("the database is away")}
	j := NewJudge(&merge.Replica{Store: store})
	drafts, results := make([]link.Draft, 4), make([]link.Result, 4)
	if j.NewCodes(t.Context(), drafts, results).At(0) || store.reads != 0 {
		t.Errorf("drawn codes are provisional, or took %d reads", store.reads)
	}
	drafts[1].Code, results[2].View.Flags, results[3].Reused = optional.Of("spring"), link.Hashed, true
	if got := j.NewCodes(t.Context(), drafts, results); !slices.Equal(got, Verdicts{false, true, true, true}) || store.reads != 1 {
		t.Errorf("got %v in %d reads", got, store.reads)
	}
}

func TestASettledHandleIsReadOnce(t *testing.T) {
	store := &countingStore{}
	j, acme := NewJudge(&merge.Replica{Store: store}), &space.Space{ID: 7, Handle: "acme"}
	if j.Handle(t.Context(), acme) || j.Handle(t.Context(), &space.Space{ID: 7, Handle: "acme"}) || store.reads != 1 {
		t.Errorf("it is provisional, or took %d reads", store.reads)
	}
}
