package click

import (
	"context"
	"fmt"
	"time"
)

// keepConsuming sleeps until the journal grows or a failed step is due again.
func (p *Pipeline) keepConsuming(ctx context.Context) {
	grown := p.journal.Listen()
	for p.consuming.take(ctx) == nil {
		limited, cancel := context.WithTimeout(ctx, sinkTimeout)
		result := p.consume(limited, p.journal.End(), p.storing.due(), p.counting.due())
		cancel()
		p.consuming.give()
		if result.advanced {
			continue
		}
		select {
		case <-ctx.Done():
		case <-grown:
		case <-p.wakeConsumer:
		case <-retryTimer(&p.storing):
		case <-retryTimer(&p.counting):
		}
	}
}

// retryTimer fires when a failing step is due again, and never for a healthy one.
func retryTimer(h *health) <-chan time.Time {
	if wait, err := h.state(); err != nil {
		return time.After(wait)
	}
	return nil
}

type outcome struct {
	advanced, countersFull bool
	storeErr, countErr     error
}

// consume moves the chosen sinks one batch towards the goal. Level sinks share the batch. Otherwise each gets its
// own, so that neither waits for the other's backlog, and the one behind stops where the other stands.
func (p *Pipeline) consume(ctx context.Context, goal uint64, store, count bool) (result outcome) {
	if store {
		result.storeErr = p.findStored(ctx)
	}
	if count {
		result.countErr = p.findCounted(ctx)
	}
	stored := p.storedTo.Load()
	_, counted := p.counters.positions()
	store = store && result.storeErr == nil && p.behind(ctx, &p.storing, stored, goal)
	count = count && result.countErr == nil && p.behind(ctx, &p.counting, counted, goal)
	if count && p.counters.full() {
		count, result.countersFull = false, true
	}

	var readErr error
	if count {
		if readErr = p.read(counted, stopFor(counted, stored, goal)); readErr == nil {
			p.counters.add(&p.enricher.batch)
			result.advanced = true
		}
		result.countErr = p.counting.note(ctx, readErr)
	}
	if store {
		if !count || stored != counted {
			_, counted = p.counters.positions()
			readErr = p.read(stored, stopFor(stored, counted, goal))
		}
		if result.storeErr = readErr; readErr == nil {
			result.storeErr = p.store(ctx)
		}
		result.advanced = p.storing.note(ctx, result.storeErr) == nil || result.advanced
	}
	if result.advanced {
		p.askForSave()
	}
	return result
}

// behind reports whether a sink has work. One that has none is healthy, whatever happened before.
func (p *Pipeline) behind(ctx context.Context, h *health, position, goal uint64) bool {
	if position >= goal {
		_ = h.note(ctx, nil)
	}
	return position < goal
}

func stopFor(position, other, goal uint64) uint64 {
	if position < other {
		return min(other, goal)
	}
	return goal
}

func (p *Pipeline) findStored(ctx context.Context) error {
	if p.warehouseKnown {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, positionTimeout)
	defer cancel()
	position, err := p.options.Warehouse.StoredTo(limited, p.journal.ID())
	if err != nil {
		return p.storing.note(ctx, fmt.Errorf("find the warehouse's position: %w", err))
	}
	if !p.reconciled {
		p.journal.Reconcile(position)
	}
	if p.storedTo.Swap(position) != position {
		p.askForSave()
	}
	p.warehouseKnown, p.reconciled = true, true
	return nil
}

func (p *Pipeline) findCounted(ctx context.Context) error {
	if p.countersKnown {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, positionTimeout)
	defer cancel()
	position, err := p.options.Counters.CountedTo(limited, p.journal.ID())
	if err != nil {
		return p.counting.note(ctx, fmt.Errorf("find the counters' position: %w", err))
	}
	p.journal.Reconcile(position)
	p.counters.resume(position)
	p.countersKnown = true
	p.askForSave()
	return nil
}

// read fills the enricher's batch.
func (p *Pipeline) read(from, until uint64) (err error) {
	e := p.enricher
	e.reset()
	e.batch.Journal = p.journal.ID()
	e.batch.To, err = p.reader.Read(from, until, e.add)
	return err
}

func (p *Pipeline) store(ctx context.Context) error {
	e := p.enricher
	if err := p.options.Warehouse.Append(ctx, &e.batch); err != nil {
		// The batch may be in after all. The next one starts at the same place, and Append leaves out what it has.
		return fmt.Errorf("store clicks: %w", err)
	}
	p.storedTo.Store(e.batch.To)
	p.watchers.publish(&e.batch)
	if p.options.Stored != nil {
		p.options.Stored(&e.batch)
	}
	p.stored.Add(int64(len(e.batch.Rows)))
	if e.unreadable > 0 {
		p.unreadable.Add(e.unreadable)
		p.options.Log.Warn("skipped unreadable clicks in the journal", "clicks", e.unreadable)
	}
	return nil
}
