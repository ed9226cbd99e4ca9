package sequence

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
)

const (
	// Segments double while they last less than this, and halve while they last more than shrinkAfter.
	growWithin  = time.Second
	shrinkAfter = time.Minute
	// Growth stops here, which bounds what a crash can waste.
	maxGrowth     = 1 << 10
	maxGrownLease = 1 << 20
)

var errClosed = fault.Outage("stopping", "the server is stopping", nil)

// Allocator holds this process's segments. It is safe for concurrent use.
type Allocator struct {
	store   Store
	refills sync.WaitGroup

	mu    sync.Mutex
	pools map[string]*pool
	// floors holds, for the sequences that an import has moved, the least number that may still be given.
	floors map[string]int64
	closed bool
}

type pool struct {
	held []Segment
	// wanted is how many numbers waiting callers still lack.
	wanted   int64
	size     int64
	leasedAt time.Time
	refill   *refill
}

type refill struct {
	done chan struct{}
	err  error
}

func NewAllocator(store Store) *Allocator {
	return &Allocator{store: store, pools: map[string]*pool{}, floors: map[string]int64{}}
}

// Next returns one number.
func (a *Allocator) Next(ctx context.Context, name string) (int64, error) {
	ids, err := a.Take(ctx, name, 1)
	if err != nil {
		return 0, err
	}
	return ids[0], nil
}

// Take returns count numbers, waiting for a refill if it must. It cannot be called inside a transaction.
func (a *Allocator) Take(ctx context.Context, name string, count int) ([]int64, error) {
	taken, err := a.gather(ctx, name, int64(count))
	if err != nil {
		return nil, err
	}
	return spell(taken), nil
}

// Spend gives a number to a write, and takes it back if the write certainly did not store it. So refusals leave no gaps.
func (a *Allocator) Spend(ctx context.Context, name string, write func(id int64) (used bool, err error)) error {
	id, err := a.Next(ctx, name)
	if err != nil {
		return err
	}
	used, err := write(id)
	if stale, found := errors.AsType[*OvertakenError](err); found && stale.ID == id {
		if err := a.Lost(ctx); err != nil {
			return err
		}
		return a.Spend(ctx, name, write)
	}
	if fault.Settled(err) && (err != nil || !used) {
		a.giveBack(name, []Segment{{From: id, To: id + 1}})
	}
	return err
}

func (a *Allocator) giveBack(name string, unused []Segment) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if p := a.pools[name]; p != nil {
		p.held = merged(slices.Concat(unused, p.held))
	}
}

// gather keeps what it finds while it waits for the rest, so that small requests cannot starve a large one.
func (a *Allocator) gather(ctx context.Context, name string, count int64) (taken []Segment, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for !a.closed {
		p := a.pools[name]
		if p == nil {
			p = &pool{}
			a.pools[name] = p
		}
		if floor := a.floors[name]; floor > 0 {
			taken, p.held = above(taken, floor), above(p.held, floor)
		}
		taken = append(taken, cut(&p.held, count-total(taken))...)
		lacking := count - total(taken)
		p.wanted += lacking
		if p.refill == nil && (lacking > 0 || total(p.held) < (p.size+1)/2) {
			a.startRefill(name, p)
		}
		if lacking == 0 {
			return taken, nil
		}

		awaited := p.refill
		a.mu.Unlock()
		select {
		case <-awaited.done:
			err = awaited.err
		case <-ctx.Done():
			err = ctx.Err()
		}
		a.mu.Lock()
		p.wanted -= lacking
		if err != nil {
			p.held = merged(slices.Concat(taken, p.held))
			return nil, err
		}
	}
	return nil, errClosed
}

func (a *Allocator) startRefill(name string, p *pool) {
	size, wanted := p.size, p.wanted
	switch lasted := time.Since(p.leasedAt); {
	case lasted < growWithin:
		size *= 2
	case lasted > shrinkAfter:
		size /= 2
	}
	r := &refill{done: make(chan struct{})}
	p.refill = r
	a.refills.Go(func() {
		defer close(r.done)
		var leased []Segment
		r.err = a.store.WriteSequences(context.Background(), func(tx Tx) (err error) {
			s, found := tx.Sequence(name)
			if !found {
				return notFound(name)
			}
			size = max(s.Step, min(size, s.Step*maxGrowth, maxGrownLease))
			s.passRestore(tx)
			before := s.Next
			if leased, err = s.lease(max(size, wanted), tx.Seat()); err == nil {
				tx.PutSequence(s)
				NoteUse(tx, name, s.Next-before, time.Now())
			}
			return err
		})

		a.mu.Lock()
		defer a.mu.Unlock()
		p.refill = nil
		if r.err == nil {
			p.held, p.size, p.leasedAt = merged(append(p.held, leased...)), size, time.Now()
		} else if p.size == 0 {
			delete(a.pools, name) // Unknown names must not pile up.
		}
	})
}

// Close hands back the numbers still held, for the next start to use.
func (a *Allocator) Close(ctx context.Context) error {
	a.mu.Lock()
	a.closed = true
	a.mu.Unlock()
	a.AwaitRefills()

	a.mu.Lock()
	unused := map[string][]Segment{}
	for name, p := range a.pools {
		if len(p.held) > 0 {
			unused[name], p.held = p.held, nil
		}
	}
	a.mu.Unlock()

	// They go all at once, to share a commit.
	failures := make(chan error, len(unused))
	for name, segments := range unused {
		go func() { failures <- a.handBack(ctx, name, segments) }()
	}
	var err error
	for range unused {
		err = errors.Join(err, <-failures)
	}
	return err
}

func (a *Allocator) handBack(ctx context.Context, name string, segments []Segment) error {
	err := a.store.WriteSequences(ctx, func(tx Tx) error {
		s, found := tx.Sequence(name)
		if !found {
			return notFound(name)
		}
		before := s.Next
		s.takeBack(above(segments, tx.SequenceFloor(name)))
		tx.PutSequence(s)
		NoteUse(tx, name, s.Next-before, time.Now())
		return nil
	})
	if err != nil {
		return fmt.Errorf("hand back the unused IDs of %s: %w", name, err)
	}
	return nil
}

func (a *Allocator) AwaitRefills() { a.refills.Wait() }
