// Package provisional says which codes and names another region may yet turn out to have granted first.
package provisional

import (
	"context"
	"hash/maphash"
	"sync/atomic"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/space"
)

const rememberedHandles = 1 << 17

// Judge is nil without regions, and then reads and allocates nothing.
type Judge struct {
	replica *merge.Replica
	seed    maphash.Seed
	// settled has marks of handles that are. Spaces are looked up in memory, and should not wait for the database.
	settled [rememberedHandles]atomic.Uint64
}

func NewJudge(replica *merge.Replica) *Judge {
	return &Judge{replica: replica, seed: maphash.MakeSeed()}
}

// Verdicts are in the order of what was asked. They may be nil if nothing is provisional.
type Verdicts []bool

func (v Verdicts) At(i int) bool { return v != nil && v[i] }

// judge reads once for all. held reports false for a thing that needs no read.
func (j *Judge) judge(ctx context.Context, count int, held func(i int) (merge.Held, bool)) Verdicts {
	if j == nil {
		return nil
	}
	var asked []merge.Held
	var places []int
	for i := range count {
		if h, doubtful := held(i); doubtful {
			asked, places = append(asked, h), append(places, i)
		}
	}
	if len(asked) == 0 {
		return nil
	}
	answers, err := j.replica.Provisional(ctx, asked)
	verdicts := make(Verdicts, count)
	for n, i := range places {
		// The thing may have just been stored, so a failed read must not fail the call.
		verdicts[i] = err != nil || answers[n]
	}
	return verdicts
}

func heldCode(l *link.Link) merge.Held { return merge.HeldCode(l.DomainID, l.Code, l.ID) }

func (j *Judge) Code(ctx context.Context, l *link.Link) bool {
	return j.judge(ctx, 1, func(int) (merge.Held, bool) { return heldCode(l), l.DeletedAt.IsZero() }).At(0)
}

func (j *Judge) Codes(ctx context.Context, views []link.View) Verdicts {
	return j.judge(ctx, len(views), func(i int) (merge.Held, bool) { return heldCode(&views[i].Link), views[i].DeletedAt.IsZero() })
}

// isDrawn reports whether the draft has just been given a code from the sequence, which is never lost.
func isDrawn(d *link.Draft, l *link.Link, reused bool) bool {
	return !reused && d.Code.Value == "" && !l.Flags.Has(link.Hashed)
}

// NewCode is Code for the link that a draft has made or reused.
func (j *Judge) NewCode(ctx context.Context, d *link.Draft, l *link.Link, reused bool) bool {
	return !isDrawn(d, l, reused) && j.Code(ctx, l)
}

func (j *Judge) NewCodes(ctx context.Context, drafts []link.Draft, results []link.Result) Verdicts {
	return j.judge(ctx, len(results), func(i int) (merge.Held, bool) {
		if r := &results[i]; r.Err == nil && !isDrawn(&drafts[i], &r.View.Link, r.Reused) {
			return heldCode(&r.View.Link), true
		}
		return merge.Held{}, false
	})
}

func (j *Judge) Name(ctx context.Context, b *name.Binding) bool {
	return j.judge(ctx, 1, func(int) (merge.Held, bool) { return merge.HeldName(b), true }).At(0)
}

// Names takes nil for a name that was not found.
func (j *Judge) Names(ctx context.Context, found []*name.Binding) Verdicts {
	return j.judge(ctx, len(found), func(i int) (merge.Held, bool) {
		if found[i] == nil {
			return merge.Held{}, false
		}
		return merge.HeldName(found[i]), true
	})
}

func (j *Judge) Username(ctx context.Context, a *account.Account) bool {
	return j.judge(ctx, 1, func(int) (merge.Held, bool) { return merge.HeldUsername(a), a.Username != "" }).At(0)
}

func (j *Judge) Usernames(ctx context.Context, found []account.Account) Verdicts {
	return j.judge(ctx, len(found), func(i int) (merge.Held, bool) { return merge.HeldUsername(&found[i]), found[i].Username != "" })
}

// mark changes with each edit of the space, since a handle that is given up and taken again is a new claim.
func (j *Judge) mark(s *space.Space) (slot *atomic.Uint64, mark uint64) {
	mark = maphash.String(j.seed, s.Handle) ^ maphash.Comparable(j.seed, [2]int64{s.ID, s.UpdatedAt.UnixMicro()})
	return &j.settled[mark%rememberedHandles], mark
}

func (j *Judge) Handle(ctx context.Context, s *space.Space) bool {
	return j != nil && j.Handles(ctx, []*space.Space{s}).At(0)
}

// Handles takes nil for a space that was not found.
func (j *Judge) Handles(ctx context.Context, found []*space.Space) Verdicts {
	verdicts := j.judge(ctx, len(found), func(i int) (merge.Held, bool) {
		if found[i] != nil {
			if slot, mark := j.mark(found[i]); slot.Load() != mark {
				return merge.HeldHandle(found[i]), true
			}
		}
		return merge.Held{}, false
	})
	for i, provisional := range verdicts {
		if found[i] != nil && !provisional {
			slot, mark := j.mark(found[i])
			slot.Store(mark)
		}
	}
	return verdicts
}

// HandlesOfLists gives the verdicts of all the lists' spaces in one row.
func (j *Judge) HandlesOfLists(ctx context.Context, lists [][]*space.Space) Verdicts {
	if j == nil {
		return nil
	}
	var all []*space.Space
	for _, list := range lists {
		all = append(all, list...)
	}
	return j.Handles(ctx, all)
}
