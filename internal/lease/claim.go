package lease

import (
	"context"
	"errors"
	"time"

	"github.com/jaunt/jaunt/internal/pause"
)

// claim is one call of Hold on a shared database.
type claim struct {
	*Leases
	name, holder string
}

func (c claim) lookEvery() time.Duration  { return c.Term / 20 }
func (c claim) renewEvery() time.Duration { return c.Term / 5 }

// safeFor is how long work may go on after a renewal began. The rest of the term is its time to wind up.
func (c claim) safeFor() time.Duration { return c.Term * 7 / 10 }

// take returns a time before any rival can have seen the lease as this claim's.
func (c claim) take(ctx context.Context) (time.Time, error) {
	var seen Lease
	var seenAt time.Time
	answeredAt := time.Now()
	for {
		current, err := c.store.Lease(ctx, c.name)
		if err == nil && current != seen {
			seen, seenAt = current, time.Now()
		}
		// The row is this claim's already if a commit got no answer, or a late one.
		if err == nil && (seen == Lease{} || seen.Holder == c.holder || time.Since(seenAt) >= c.Term) {
			began := time.Now()
			current, err = c.store.ReplaceLease(ctx, c.name, func(stored Lease) Lease {
				if stored != seen && stored != (Lease{}) {
					return stored
				}
				return Lease{Name: c.name, Holder: c.holder, Renewals: stored.Renewals + 1}
			})
			if err == nil && current.Holder == c.holder && time.Since(began) < c.Term/2 {
				return began, nil
			}
		}
		if err == nil {
			answeredAt = time.Now()
		} else if time.Since(answeredAt) >= c.Term {
			return time.Time{}, err
		}
		if !pause.For(ctx, c.lookEvery()) {
			return time.Time{}, ctx.Err()
		}
	}
}

func (c claim) run(ctx context.Context, takenAt time.Time, work func(context.Context) error) error {
	c.log.Debug("this node runs a job", "job", c.name)
	working, end := context.WithCancelCause(ctx)
	defer end(nil)
	// A timer ends the work, since a renewal may hang.
	lapse := time.AfterFunc(c.safeFor()-time.Since(takenAt), func() { end(ErrLost) })
	// Renewals outlast ctx, for as long as work takes to return.
	renewing, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	go c.keepRenewing(renewing, lapse)

	err := work(working)
	if errors.Is(context.Cause(working), ErrLost) {
		return errors.Join(ErrLost, err)
	}
	return err
}

func (c claim) keepRenewing(ctx context.Context, lapse *time.Timer) {
	defer lapse.Stop()
	for wait := c.renewEvery(); pause.For(ctx, wait); {
		began := time.Now()
		current, err := c.store.ReplaceLease(ctx, c.name, func(stored Lease) Lease {
			if stored.Holder == c.holder {
				stored.Renewals++
			}
			return stored
		})
		switch {
		case err != nil:
			wait = c.lookEvery()
		case current.Holder == c.holder:
			lapse.Reset(c.safeFor() - time.Since(began))
			wait = c.renewEvery() - time.Since(began)
		default:
			lapse.Reset(0)
			<-ctx.Done()
		}
	}
}

// release does not wait long for a database that is down. The lease then passes on by itself.
func (c claim) release(ctx context.Context) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, err := c.store.ReplaceLease(context.WithoutCancel(ctx), c.name, func(stored Lease) Lease {
			if stored.Holder == c.holder {
				return Lease{}
			}
			return stored
		})
		if err != nil {
			c.log.Debug("cannot free a job's lease", "job", c.name, "error", err)
		}
	}()
	select {
	case <-done:
	case <-time.After(c.renewEvery()):
	}
}
