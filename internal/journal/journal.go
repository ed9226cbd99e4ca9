// Package journal is a bounded, append-only, checksummed log of small records in a folder. Appending never waits
// for the disk, and reading sees only what would survive a power cut.
//
// A position is a segment's number << 32 | an offset in it. Under one ID no position is used twice.
package journal

import (
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	writeDelay      = 50 * time.Millisecond
	syncDelay       = 450 * time.Millisecond
	complainEvery   = time.Minute
	maxSegmentBytes = 32 << 20
)

var (
	ErrFull = errors.New("the journal has reached its size limit")
	errSlow = errors.New("the disk does not keep up with the journal")
)

type Options struct {
	Dir string
	// MaxBytes bounds the segments' total size.
	MaxBytes int64
	Log      *slog.Logger
}

// Stats count records since Open.
type Stats struct {
	// Appended includes the dropped ones.
	Appended, Dropped int64
	// Bytes is the segments' total size.
	Bytes int64
	// Err says why records were dropped, until the disk takes some again.
	Err error
}

// Journal is safe for concurrent use, but a folder takes only one at a time.
type Journal struct {
	options Options
	id      string
	seed    uint32
	start   uint64

	stripes  [stripeCount]stripe
	overflow atomic.Int64 // records that found no room in memory, which dropped leaves out

	// Locks are taken in this order: syncing, writing, mu.
	syncing sync.Mutex
	writing sync.Mutex
	spare   []byte
	active  *segment
	next    uint32 // the next segment's number
	noticed int64  // how much of overflow has been reported

	mu         sync.Mutex
	segments   []*segment
	end        uint64
	bytes      int64
	dropped    int64
	trouble    error
	complained time.Time
	listeners  []signal

	buffered, crowded, written signal

	stop     chan struct{}
	stopOnce sync.Once
	workers  sync.WaitGroup

	// create makes a segment's file. Tests put a failing disk here.
	create func(path string) (file, error)
}

// Open continues the journal in the folder, or begins one with a new ID if the folder holds no segment.
func Open(o Options) (*Journal, error) { return open(o, createFile) }

func open(o Options, create func(path string) (file, error)) (*Journal, error) {
	if o.MaxBytes <= 0 {
		return nil, fmt.Errorf("the journal's size limit must be positive, not %d", o.MaxBytes)
	}
	if o.Log == nil {
		o.Log = slog.Default()
	}
	if err := os.MkdirAll(o.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("open the journal: %w", err)
	}
	id, segments, err := loadSegments(o.Dir)
	if err != nil {
		return nil, fmt.Errorf("open the journal in %s: %w", o.Dir, err)
	}
	j := &Journal{
		options: o, id: id, seed: crc32.Checksum([]byte(id), castagnoli), segments: segments, next: 1,
		spare: newBlock(), create: create, stop: make(chan struct{}),
		buffered: newSignal(), crowded: newSignal(), written: newSignal(),
	}
	for _, s := range segments {
		j.bytes += s.size
		j.end, j.next = s.position(s.size), s.number+1
	}
	j.start = uint64(j.next) << 32
	for i := range j.stripes {
		j.stripes[i].block = newBlock()
	}
	j.workers.Go(j.keepWriting)
	j.workers.Go(j.keepSyncing)
	return j, nil
}

// ID is the UUID under which positions are unique.
func (j *Journal) ID() string { return j.id }

// End is the position after the last readable record.
func (j *Journal) End() uint64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.end
}

// Listen returns a new channel, which receives after End has moved.
func (j *Journal) Listen() <-chan struct{} {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.listeners = append(j.listeners, newSignal())
	return j.listeners[len(j.listeners)-1]
}

// Reconcile takes a position that a consumer saved before Open. If the journal never got that far, the folder has
// been put back from an older copy: Reconcile moves on past the position, or new records would look consumed.
func (j *Journal) Reconcile(saved uint64) {
	if saved <= j.start {
		return
	}
	j.writing.Lock()
	defer j.writing.Unlock()
	j.options.Log.Warn("the journal is older than what was read from it; skipping ahead", "dir", j.options.Dir)
	j.active, j.next = nil, max(j.next, uint32(saved>>32)+1)
}

// BytesAfter measures what is on disk beyond a position.
func (j *Journal) BytesAfter(position uint64) (total int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, s := range j.segments {
		total += s.size - s.offset(position, s.size)
	}
	return total
}

// Surplus returns the position to Release so that at most keepBytes are left, or as near as whole segments before
// until allow. It is 0 if there is nothing to release.
func (j *Journal) Surplus(keepBytes int64, until uint64) (position uint64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	left := j.bytes
	for _, s := range j.segments {
		if left <= keepBytes || s.position(s.size) > min(until, j.end) {
			break
		}
		position, left = s.position(s.size), left-s.size
	}
	return position
}

func (j *Journal) Stats() Stats {
	j.mu.Lock()
	stats := Stats{Dropped: j.dropped + j.overflow.Load(), Bytes: j.bytes, Err: j.trouble}
	j.mu.Unlock()
	for i := range j.stripes {
		s := &j.stripes[i]
		s.mu.Lock()
		stats.Appended += s.appended
		s.mu.Unlock()
	}
	return stats
}

// Sync makes every earlier append durable and readable, or counts it as dropped.
func (j *Journal) Sync() error {
	return errors.Join(j.writeStripes(), j.syncSegments())
}

// Close syncs the journal and drops later appends. It can still be read and released.
func (j *Journal) Close() error {
	for i := range j.stripes {
		s := &j.stripes[i]
		s.mu.Lock()
		s.closed = true
		s.mu.Unlock()
	}
	j.stopOnce.Do(func() { close(j.stop) })
	j.workers.Wait()
	err := j.writeStripes()
	j.writing.Lock()
	j.active = nil
	j.writing.Unlock()
	return errors.Join(err, j.syncSegments())
}

// drop counts lost records, and logs now and then.
func (j *Journal) drop(records int64, cause error) {
	j.mu.Lock()
	j.dropped += records
	j.trouble = cause
	total, due := j.dropped+j.overflow.Load(), time.Since(j.complained) >= complainEvery
	if due {
		j.complained = time.Now()
	}
	j.mu.Unlock()
	if due {
		j.options.Log.Error("the journal is dropping records", "dir", j.options.Dir, "dropped", total, "error", cause)
	}
}

// A signal wakes one worker. Workers wait on signals, not tickers, so an idle journal costs nothing.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

// wait reports false once the journal is closing.
func (j *Journal) wait(first signal, delay time.Duration, sooner signal) bool {
	select {
	case <-j.stop:
		return false
	case <-first:
	}
	select {
	case <-j.stop:
		return false
	case <-sooner:
	case <-time.After(delay):
	}
	return true
}

// The workers leave errors to drop, which has already counted and logged them.
func (j *Journal) keepWriting() {
	for j.wait(j.buffered, writeDelay, j.crowded) {
		_ = j.writeStripes()
	}
}

// Syncing has a worker of its own, so that a slow fsync does not hold records in memory.
func (j *Journal) keepSyncing() {
	for j.wait(j.written, syncDelay, nil) {
		_ = j.syncSegments()
	}
}
