package cache

import (
	"bytes"
	"slices"
	"sync"
	"time"
)

const (
	fillEvery = 100 * time.Millisecond
	fillBatch = 256
	// Past this, further fills are dropped.
	mostFillBytes = 4 << 20
)

// fill is a read of the database on its way to the second cache.
type fill struct {
	history      *history
	key          string
	stamp, value []byte
	readAt       time.Time
}

func (f *fill) bytes() int { return entryBytes + len(f.stamp) + len(f.value) }

// fills waits in the order of readAt.
type fills struct {
	mu      sync.Mutex
	waiting []*fill
	bytes   int
}

// beginFill must come before the read, which then shows every change in the stamp. It is nil while nothing can be proved.
func (s *Second) beginFill(key string) *fill {
	h := s.current()
	if h == nil {
		return nil
	}
	return &fill{history: h, key: key, stamp: h.stamp(key)}
}

func (q *fills) add(f *fill, value []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if f.value, f.readAt = value, time.Now(); q.bytes+f.bytes() <= mostFillBytes {
		q.waiting, q.bytes = append(q.waiting, f), q.bytes+f.bytes()
	}
}

func (q *fills) takeBefore(until time.Time) (taken []*fill) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) > 0 && q.waiting[0].readAt.Before(until) {
		taken, q.bytes = append(taken, q.waiting[0]), q.bytes-q.waiting[0].bytes()
		q.waiting[0], q.waiting = nil, q.waiting[1:]
	}
	return taken
}

// writeFills waits for the feed to show that a read had no more changes than its stamp either. Otherwise a restore of
// the database could undo a change that an entry holds, and leave its stamp good.
func (s *Second) writeFills() {
	for batch := range slices.Chunk(s.fills.takeBefore(s.feed.HeardUntil()), fillBatch) {
		h, sealed := s.ready(), map[string][]byte{}
		for _, f := range batch {
			if f.history == h && bytes.Equal(f.stamp, h.stamp(f.key)) {
				sealed[s.remoteKey(f.key)] = h.seal.Seal(nil, nil, f.value, f.stamp)
			}
		}
		if len(sealed) > 0 && s.remote.Put(sealed, entryLasts) == nil {
			s.writes.Add(int64(len(sealed)))
		}
	}
}
