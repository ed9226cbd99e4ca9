package click

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/wake"
)

// askForSave schedules a save: at once if memory or the journal is filling up with what only a save can free.
func (p *Pipeline) askForSave() {
	wake.Up(p.unsaved)
	_, counted := p.counters.positions()
	consumedBytes := p.journal.BytesAfter(0) - p.journal.BytesAfter(min(p.storedTo.Load(), counted))
	if p.outlet != nil {
		// No save frees what waits for the publisher alone.
		consumedBytes -= max(p.journal.BytesAfter(p.outlet.position.Load())-p.journal.BytesAfter(p.savedTo()), 0)
	}
	if p.counters.full() || consumedBytes > p.options.MaxJournalBytes/4 {
		wake.Up(p.urgent)
	}
}

// keepSaving runs apart from the consumer, so that a slow store does not delay the warehouse.
func (p *Pipeline) keepSaving(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.unsaved:
		}
		wait, urgent := p.options.FlushEvery, p.urgent
		if backOff, err := p.saving.state(); err != nil {
			wait, urgent = backOff, nil
		}
		select {
		case <-ctx.Done():
			return
		case <-urgent:
		case <-time.After(wait):
		}
		limited, cancel := context.WithTimeout(ctx, sinkTimeout)
		_ = p.save(limited) // it has noted the error and asked for another try
		cancel()
	}
}

// save flushes the counters and deletes what the sinks now hold from the journal.
func (p *Pipeline) save(ctx context.Context) error {
	err := p.counters.flush(ctx)
	if err == nil {
		err = p.release()
	}
	if p.saving.note(ctx, err) != nil {
		wake.Up(p.unsaved)
	}
	wake.Up(p.wakeConsumer) // the counters may have been full
	return err
}

// savedTo is the position before which neither the warehouse nor the counters need the journal.
func (p *Pipeline) savedTo() uint64 {
	saved, _ := p.counters.positions()
	return min(saved, p.storedTo.Load())
}

func (p *Pipeline) release() error {
	if p.outlet == nil {
		return p.journal.Release(p.savedTo())
	}
	wake.Up(p.outlet.saved)
	return p.journal.Release(min(p.savedTo(), p.outlet.position.Load()))
}
