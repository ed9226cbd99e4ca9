package store

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/observe"
	"github.com/jaunt/jaunt/internal/receipt"
)

const (
	maxGroup = 2048
	// A group that loses a race with another process tries again for this long.
	contendFor = 30 * time.Second
)

var errClosed = fault.Outage("stopping", "the server is stopping", nil)

// write is one caller's work, waiting for a group.
type write struct {
	ctx     context.Context
	prepare func(*Tx)
	apply   func(*Tx) error
	// permits are those that homes have given its claims.
	permits merge.Permits
	// alone gives it a transaction of its own.
	alone bool
	err   error
	done  chan struct{}
}

// writer commits the writes that are waiting in one transaction, while the next ones gather.
type writer struct {
	engine   *engine
	feed     *feed
	regional *regional
	log      *slog.Logger

	// Sending takes the read lock, and closing the write lock.
	mu      sync.RWMutex
	closed  bool
	queue   chan *write
	stopped chan struct{}
	// busy counts the writes that someone is likely to be waiting for.
	busy atomic.Int64
	// lastBulk is zero unless the engine has its settings for a bulk load.
	lastBulk time.Time
}

func startWriter(e *engine, f *feed, r *regional, log *slog.Logger) *writer {
	w := &writer{engine: e, feed: f, regional: r, log: log, queue: make(chan *write, maxGroup), stopped: make(chan struct{})}
	go w.run()
	return w
}

// write returns once the work is on disk, or has failed. It waits even if ctx ends, since the work may be running.
func (s *Store) write(ctx context.Context, prepare func(*Tx), apply func(*Tx) error) error {
	defer observe.Write(ctx).End()
	job := &write{ctx: ctx, prepare: prepare, apply: apply}
	for try := 0; ; try++ {
		if job.done = make(chan struct{}); !s.writer.send(job) {
			return errClosed
		}
		if <-job.done; job.err == nil {
			return nil
		}
		if err := s.grant(job, try); err != nil {
			return err
		}
	}
}

func (s *Store) BusyWrites() (count int64, all bool) { return s.writer.busy.Load(), !s.shared }

func (w *writer) send(job *write) bool {
	w.mu.RLock()
	defer w.mu.RUnlock()
	if !w.closed {
		w.queue <- job
	}
	return !w.closed
}

func (w *writer) close() {
	w.mu.Lock()
	if !w.closed {
		w.closed = true
		close(w.queue)
	}
	w.mu.Unlock()
	<-w.stopped
}

func (w *writer) run() {
	defer close(w.stopped)
	var group []*write
	for first := range w.queue {
		// Callers that are about to write get to join this group.
		runtime.Gosched()
		for job := first; ; job = <-w.queue {
			if job.err = w.engine.explain(job.ctx.Err()); job.err != nil {
				close(job.done)
			} else if job.alone {
				w.settle([]*write{job})
				close(job.done)
			} else {
				group = append(group, job)
			}
			if len(w.queue) == 0 || len(group) == maxGroup {
				break
			}
		}
		w.settle(group)
		for _, job := range group {
			close(job.done)
		}
		clear(group)
		group = group[:0]
	}
}

// settle gives each write of the group its result.
func (w *writer) settle(group []*write) {
	if len(group) == 0 {
		return
	}
	err := w.persist(group)
	if err == nil {
		return
	}
	err = w.engine.explain(err)
	if fault.Is(err, fault.Internal) && len(group) > 1 {
		// Nothing says whose statement failed, and the others must not suffer for it.
		w.settle(group[:len(group)/2])
		w.settle(group[len(group)/2:])
		return
	}
	for _, job := range group {
		job.err = err
	}
}

// persist tries until the group commits, or fails in a way that a new try would not mend.
func (w *writer) persist(group []*write) error {
	start, reconnected := time.Now(), false
	for try := 0; ; try++ {
		err := w.attempt(group, try > 0)
		if err == nil || errors.Is(err, errInDoubt) {
			return err
		}
		switch kind := w.engine.classify(err); {
		case kind == contended && (try == 0 || w.engine.shared && time.Since(start) < contendFor):
			time.Sleep(rand.N(100 * time.Microsecond << min(try, 9)))
		case kind == unreachable && w.engine.shared && !reconnected:
			reconnected = true
		default:
			return err
		}
		w.log.Debug("trying a group of writes again", "writes", len(group), "error", err)
	}
}

func (w *writer) attempt(group []*write, retrying bool) error {
	if w.engine.shared {
		defer w.refuseOthersIfStuck()()
	}
	if _, err := w.feed.resolveDoubt(); err != nil {
		return err
	}
	if w.engine.shards != nil && w.engine.shards.halfCommitted.Load() {
		return errHalfCommitted
	}
	tx, end, err := w.engine.begin()
	if err != nil {
		return err
	}
	defer end()
	if tx.retrying = retrying; w.engine.galera {
		tx.err = tx.run(statement{query: takeGaleraTurn})
	}
	if w.regional.on.Load() {
		// Its lock is the region's turn, so it comes before any other.
		tx.regional = w.regional
		tx.RegionState()
	}
	for _, job := range group {
		if id, found := receipt.ID(job.ctx); found {
			receiptRows.in(tx).want(key1(id))
		}
		if job.prepare != nil {
			job.prepare(tx)
		}
	}
	tx.eachOverlay(anyOverlay.fetchWanted)
	for _, job := range group {
		if tx.err == nil {
			if job.err = tx.turn(job.apply, job.permits); len(tx.changes) > tx.turnStart || tx.spent {
				w.busy.Add(1)
			}
		}
	}
	w.suitLoad(tx)
	tx.flush()
	if tx.err != nil || !tx.wrote {
		return tx.err
	}
	return w.feed.commit(tx)
}

// begin starts a transaction. end rolls it back unless it has committed.
func (e *engine) begin() (tx *Tx, end func(), err error) {
	ctx, cancel := context.Background(), func() {}
	if e.shared {
		// This also bounds the BEGIN and the COMMIT, which take no context of their own.
		ctx, cancel = context.WithTimeout(ctx, 4*statementTimeout)
	}
	began, err := e.writes.BeginTx(ctx, &sql.TxOptions{Isolation: e.isolation})
	if err != nil {
		cancel()
		return nil, nil, err
	}
	return &Tx{engine: e, sql: began, overlays: make([]anyOverlay, tableCount)}, func() {
		_ = began.Rollback()
		cancel()
	}, nil
}
