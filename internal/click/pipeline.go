package click

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/geo"
	"github.com/jaunt/jaunt/internal/journal"
	"github.com/jaunt/jaunt/internal/wake"
)

const (
	defaultJournalBytes = 1 << 30
	defaultFlushEvery   = 30 * time.Second
	maxBatchRows        = 1 << 16
	maxBatchBytes       = 16 << 20
)

// ErrWaiting says that a stop could not store every click, but has lost none.
var ErrWaiting = errors.New("some clicks wait in the journal for the next start")

type Options struct {
	// Dir is the journal's folder.
	Dir string
	// MaxJournalBytes defaults to 1 GiB.
	MaxJournalBytes int64
	// HashKey keys the visitor and address hashes. With another key, everyone is a new visitor.
	HashKey   [16]byte
	Warehouse Warehouse
	Counters  CounterStore
	// Publisher is nil unless clicks also go to other programs and nodes.
	Publisher Publisher
	// Numbered has the publisher's clicks counted across runs, so that its readers can tell how many they have missed.
	Numbered bool
	// Without Places, clicks have no place.
	Places *geo.Database
	Log    *slog.Logger
	// Stored, if set, sees each batch that has reached the warehouse. It must be quick, and keep no reference to it.
	Stored func(*Batch)
	// FlushEvery is how long counts gather in memory. It defaults to 30 seconds.
	FlushEvery time.Duration
}

// Status counts clicks since Start.
type Status struct {
	// Recorded includes the dropped clicks, and Stored those that an earlier run left in the journal.
	Recorded, Stored, Dropped int64
	// BacklogBytes is how much of the journal on disk has yet to reach the warehouse or the counts in memory.
	BacklogBytes int64
	// Err is the current trouble, if any.
	Err error
}

// Pipeline carries visits through the journal to the warehouse and the counters.
type Pipeline struct {
	options  Options
	journal  *journal.Journal
	counters *counters
	watchers watchers
	// outlet is nil without a Publisher.
	outlet *outlet

	// gathering is held while the clicks of other journals are stored. It is taken before consuming.
	gathering turn

	// consuming guards the fields below it.
	consuming                     turn
	reader                        *journal.Reader
	enricher                      *enricher
	warehouseKnown, countersKnown bool // whether the sink's position has been read
	reconciled                    bool

	storedTo           atomic.Uint64
	stored, unreadable atomic.Int64

	storing, counting, saving health

	wakeConsumer, unsaved, urgent chan struct{}
	stop                          context.CancelFunc
	workers                       sync.WaitGroup
}

// Start opens the journal and replays any backlog in the background. The pipeline runs until Close, even if ctx ends.
func Start(ctx context.Context, o Options) (*Pipeline, error) {
	if o.Warehouse == nil || o.Counters == nil {
		return nil, errors.New("the click pipeline needs a warehouse and a counter store")
	}
	o.Log = cmp.Or(o.Log, slog.Default())
	o.MaxJournalBytes = cmp.Or(o.MaxJournalBytes, defaultJournalBytes)
	o.FlushEvery = cmp.Or(o.FlushEvery, defaultFlushEvery)
	j, err := journal.Open(journal.Options{Dir: o.Dir, MaxBytes: o.MaxJournalBytes, Log: o.Log})
	if err != nil {
		return nil, err
	}
	p := &Pipeline{
		options: o, journal: j, counters: &counters{store: o.Counters, journal: j.ID(), flushing: newTurn()},
		gathering: newTurn(),
		consuming: newTurn(), reader: j.NewReader(maxBatchRows, maxBatchBytes), enricher: newEnricher(o.HashKey, o.Places),
		storing: health{step: "store", log: o.Log}, counting: health{step: "count", log: o.Log},
		saving:       health{step: "save", log: o.Log},
		wakeConsumer: make(chan struct{}, 1), unsaved: make(chan struct{}, 1), urgent: make(chan struct{}, 1),
		watchers: watchers{changed: make(chan struct{}, 1)},
	}
	if o.Publisher != nil {
		p.outlet = newOutlet(j, &o)
	}
	// The journal is reconciled with the positions before it takes a click. The consumer retries what fails here.
	_, _ = p.findStored(ctx), p.findCounted(ctx)
	ctx, p.stop = context.WithCancel(context.WithoutCancel(ctx))
	p.workers.Go(func() { p.keepConsuming(ctx) })
	p.workers.Go(func() { p.keepSaving(ctx) })
	if p.outlet != nil {
		p.workers.Go(func() { p.keepPublishing(ctx) })
		p.workers.Go(func() { p.keepRoom(ctx) })
	}
	return p, nil
}

// Counts returns the links' stored counts plus those still in memory. It leaves out links that have none.
func (p *Pipeline) Counts(ctx context.Context, linkIDs []int64) (map[int64]Count, error) {
	return p.counters.read(ctx, linkIDs)
}

// Flush consumes what has been recorded and saves the counts. It does not wait for a failing sink: it serves the
// other and returns the error.
func (p *Pipeline) Flush(ctx context.Context) error {
	syncErr := p.journal.Sync()
	goal := p.journal.End()
	var storeErr, countErr, saveErr error
	for more := true; more; {
		if err := p.consuming.take(ctx); err != nil {
			return errors.Join(syncErr, err)
		}
		result := p.consume(ctx, goal, storeErr == nil, countErr == nil)
		p.consuming.give()
		storeErr, countErr = cmp.Or(storeErr, result.storeErr), cmp.Or(countErr, result.countErr)
		more = result.advanced
		if saveErr == nil && (!more || result.countersFull) {
			more = more || result.countersFull
			saveErr = p.save(ctx)
		}
	}
	wake.Up(p.wakeConsumer) // it takes over any retries
	return errors.Join(syncErr, storeErr, countErr, saveErr)
}

// Level runs work while the warehouse and the stored counts hold the very same clicks, among them all that were
// recorded before the call. Later ones wait in the journal.
func (p *Pipeline) Level(ctx context.Context, work func() error) error {
	return p.Gather(ctx, func() error { return p.level(ctx, work) })
}

// Gather runs work that gives the warehouse and the counters the clicks of other journals. Level waits for it.
func (p *Pipeline) Gather(ctx context.Context, work func() error) error {
	if err := p.gathering.take(ctx); err != nil {
		return err
	}
	defer p.gathering.give()
	return work()
}

// Journal is the UUID of this node's journal.
func (p *Pipeline) Journal() string { return p.journal.ID() }

func (p *Pipeline) level(ctx context.Context, work func() error) error {
	if err := p.consuming.take(ctx); err != nil {
		return err
	}
	defer wake.Up(p.wakeConsumer)
	defer p.consuming.give()
	if err := p.journal.Sync(); err != nil {
		return err
	}
	for goal, more := p.journal.End(), true; more; {
		result := p.consume(ctx, goal, true, true)
		err := errors.Join(result.storeErr, result.countErr)
		if err == nil && (!result.advanced || result.countersFull) {
			err = p.save(ctx)
		}
		if err != nil {
			return err
		}
		more = result.advanced || result.countersFull
	}
	return work()
}

func (p *Pipeline) Status() Status {
	stored, stats := p.stored.Load(), p.journal.Stats()
	_, counted := p.counters.positions()
	status := Status{
		Recorded: stats.Appended, Stored: stored, Dropped: stats.Dropped + p.unreadable.Load(),
		BacklogBytes: p.journal.BytesAfter(min(p.storedTo.Load(), counted)), Err: stats.Err,
	}
	for _, h := range [...]*health{&p.storing, &p.counting, &p.saving} {
		if _, err := h.state(); err != nil {
			status.Err = errors.Join(status.Err, err)
		}
	}
	return status
}

// Close syncs the journal whatever becomes of ctx, then flushes while ctx lasts. What it could not flush waits in the
// journal for the next Start. Later visits are dropped.
func (p *Pipeline) Close(ctx context.Context) error {
	syncErr := p.journal.Close()
	p.stop()
	p.workers.Wait()
	var publishing sync.WaitGroup
	if p.outlet != nil {
		publishing.Go(func() { p.outlet.publishRest(ctx) })
	}
	err := p.Flush(ctx)
	if publishing.Wait(); p.outlet != nil && err == nil {
		err = p.release()
	}
	if err != nil && syncErr == nil {
		return fmt.Errorf("%w: %w", ErrWaiting, err)
	}
	return errors.Join(syncErr, err)
}
