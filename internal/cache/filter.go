package cache

import (
	"context"
	"sync"

	"github.com/bits-and-blooms/bloom/v3"

	"github.com/jaunt/jaunt/internal/wake"
)

const (
	// Twelve bits and four probes let about one unknown code in 150 through, when the filter is at its fullest.
	bitsPerCode = 12
	probes      = 4
	// A filter is built for this many times the codes there are, and built again when it is full.
	headroom    = 3
	minCapacity = 1 << 17
)

// filter knows for certain when a code does not exist. Until it is built, it lets everything through.
type filter struct {
	maxBytes int64
	// outgrown gets a signal when the filter should be built again.
	outgrown chan struct{}

	mu sync.RWMutex
	// building also gets the codes that are claimed while the store is being read.
	current, building *bloom.BloomFilter
	room              int64
}

func (f *filter) mayHold(key []byte) bool {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.current == nil || f.current.Test(key)
}

func (f *filter) add(keys []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, bits := range [...]*bloom.BloomFilter{f.current, f.building} {
		for i := 0; bits != nil && i < len(keys); i++ {
			bits.AddString(keys[i])
		}
	}
	if f.room -= int64(len(keys)); f.room < 0 && f.current != nil && f.building == nil {
		f.askForBuild()
	}
}

// discard is for when some codes may have been missed.
func (f *filter) discard() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.current, f.building = nil, nil
	f.askForBuild()
}

func (f *filter) askForBuild() { wake.Up(f.outgrown) }

func (f *filter) build(ctx context.Context, source RouteSource) error {
	count, err := source.CountCodes(ctx)
	if err != nil {
		return err
	}
	capacity := max(headroom*count, minCapacity)
	next := bloom.New(uint(min(capacity*bitsPerCode, f.maxBytes*8)), probes)
	f.mu.Lock()
	f.building, f.room = next, capacity-count
	f.mu.Unlock()

	var key []byte
	err = source.EachCode(ctx, func(domainID int64, folded string) {
		key = append(appendDomain(key[:0], domainID), folded...)
		f.mu.Lock()
		defer f.mu.Unlock()
		next.Add(key)
	})

	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil && f.building == next {
		f.current = next
	}
	f.building = nil
	return err
}

func (f *filter) bytes() int64 {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if f.current == nil {
		return 0
	}
	return int64(f.current.Cap() / 8)
}
