package checkup

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/stamp"
)

const (
	// lease is how long the round of a node that died waits for another.
	lease      = 3 * time.Minute
	renewEvery = time.Minute
)

var errTakenOver = errors.New("another node has taken the round over")

// Round is one pass over all links in the order of their IDs. One node at a time holds it.
type Round struct {
	StartedAt time.Time
	// AfterID is the last link that has been checked.
	AfterID  int64
	Finished bool
	// Holder is 0 if nobody holds the round.
	Holder    int64
	HeldUntil time.Time
}

// Health checks the destinations of all active links, and flags those that keep failing.
type Health struct {
	Options
	interval  time.Duration
	holder    int64
	witnesses witnesses
}

// NewHealth takes the time from the start of one round to that of the next.
func NewHealth(o Options, interval time.Duration) *Health {
	return &Health{Options: o, interval: interval, holder: 1 + rand.Int64N(1<<53-1)}
}

// Run works until ctx ends. A round that this cuts short goes on after the next start, or on another node.
func (h *Health) Run(ctx context.Context) {
	for ctx.Err() == nil {
		wait, err := h.CheckIfDue(ctx)
		if err != nil && ctx.Err() == nil {
			h.Log.Warn("the health checks pause", "error", err)
			wait = min(afterStoreFailure, h.interval)
		}
		pause.For(ctx, wait)
	}
}

func (h *Health) CheckIfDue(ctx context.Context) (wait time.Duration, err error) {
	var round Round
	err = h.Store.WriteCheckups(ctx, nil, func(tx Tx) error {
		now := stamp.Now()
		switch round = tx.Round(); {
		case round.Finished:
			wait = round.StartedAt.Add(h.interval).Sub(now)
		case round.Holder != 0 && round.Holder != h.holder:
			wait = min(round.HeldUntil.Sub(now), renewEvery, h.interval)
		default:
			wait = 0
		}
		if wait <= 0 {
			if round.Finished || round.StartedAt.IsZero() {
				round = Round{StartedAt: now}
			}
			round.Holder, round.HeldUntil = h.holder, now.Add(lease)
			tx.PutRound(round)
		}
		return nil
	})
	if err != nil || wait > 0 {
		return wait, err
	}
	err = h.holdWhile(ctx, func(ctx context.Context) error { return h.checkFrom(ctx, round.AfterID) })
	// If this fails too, the lease runs out.
	return 0, errors.Join(err, h.Store.WriteCheckups(context.WithoutCancel(ctx), nil, func(tx Tx) error {
		return h.amend(tx, func(r *Round) { r.Holder, r.Finished = 0, err == nil })
	}))
}

// holdWhile renews the lease during the work, and ends the work if it is lost.
func (h *Health) holdWhile(ctx context.Context, work func(context.Context) error) error {
	var renewing sync.WaitGroup
	defer renewing.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	renewing.Go(func() {
		for pause.For(ctx, renewEvery) {
			err := h.Store.WriteCheckups(ctx, nil, func(tx Tx) error {
				return h.amend(tx, func(r *Round) { r.HeldUntil = stamp.Now().Add(lease) })
			})
			if errors.Is(err, errTakenOver) {
				cancel()
			}
		}
	})
	return work(ctx)
}

func (h *Health) amend(tx Tx, edit func(*Round)) error {
	round := tx.Round()
	if round.Holder != h.holder {
		return errTakenOver
	}
	edit(&round)
	tx.PutRound(round)
	return nil
}
