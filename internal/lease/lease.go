// Package lease lets one caller in a cluster at a time do a named job.
//
// No node reads another's clock. A holder keeps raising a count in the lease's row, and a rival takes the lease once
// it has seen the same count for a whole term, by its own stopwatch.
package lease

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/rarely"
)

const defaultTerm = 10 * time.Second

// ErrLost says that a lease could not be renewed in time, so its work was told to end.
var ErrLost = fault.Outage("store_unavailable", "the database did not renew a lease in time", nil)

// Lease is the record of a name that is held.
type Lease struct {
	Name string
	// Holder is new for each call of Hold.
	Holder   string
	Renewals int64
}

type Store interface {
	// Shared reports whether other processes may use the database.
	Shared() bool
	// Lease returns the zero Lease if the name is free.
	Lease(ctx context.Context, name string) (Lease, error)
	// ReplaceLease stores what decide makes of the name's lease, which is locked meanwhile. The zero Lease means none.
	// It returns the lease that stands afterwards.
	ReplaceLease(ctx context.Context, name string, decide func(Lease) Lease) (Lease, error)
}

// Leases is safe for concurrent use.
type Leases struct {
	// Term is how long a silent holder keeps a lease. It must be the same in every process.
	Term time.Duration

	store Store
	log   *slog.Logger

	mu sync.Mutex
	// turns has room for one caller of this process for each name.
	turns map[string]chan struct{}
}

func New(store Store, log *slog.Logger) *Leases {
	return &Leases{Term: defaultTerm, store: store, log: log, turns: map[string]chan struct{}{}}
}

// Hold waits until the caller alone holds the name, runs work, and frees the name. It gives up once the database
// has failed for a term. If the lease cannot be renewed, work's context ends before another caller can begin, and
// the error is ErrLost. A process that is frozen learns that late, so work must also be safe to repeat.
//
// Names come from a small set, and have at most 128 bytes.
func (l *Leases) Hold(ctx context.Context, name string, work func(context.Context) error) error {
	turn := l.turn(name)
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if !l.store.Shared() {
		return work(ctx)
	}
	c := claim{Leases: l, name: name, holder: rand.Text()}
	takenAt, err := c.take(ctx)
	if err != nil {
		return err
	}
	defer c.release(ctx)
	return c.run(ctx, takenAt, work)
}

// Keep is Hold for work that runs until its context ends. It waits through outages, and after losing the lease asks again.
func (l *Leases) Keep(ctx context.Context, name string, work func(context.Context)) {
	var warnings rarely.Gate
	for {
		err := l.Hold(ctx, name, func(ctx context.Context) error {
			work(ctx)
			return nil
		})
		if err == nil || ctx.Err() != nil {
			return
		}
		if errors.Is(err, ErrLost) {
			l.log.Warn("a job has stopped on this node, since its lease could not be renewed", "job", name)
		} else if warnings.Open(time.Now(), time.Minute) {
			l.log.Warn("cannot ask for a job's lease", "job", name, "error", err)
		}
	}
}

// IsHeld reports whether a living holder has the name. If one has died with it, the answer takes a third of a term.
func (l *Leases) IsHeld(ctx context.Context, name string) (bool, error) {
	first, err := l.store.Lease(ctx, name)
	current := first
	for began := time.Now(); err == nil && current == first && current != (Lease{}) && time.Since(began) < l.Term/3; {
		pause.For(ctx, l.Term/100)
		current, err = l.store.Lease(ctx, name)
	}
	return err == nil && current != first && current != Lease{}, err
}

func (l *Leases) turn(name string) chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.turns[name] == nil {
		l.turns[name] = make(chan struct{}, 1)
	}
	return l.turns[name]
}
