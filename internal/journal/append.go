package journal

import (
	"encoding/binary"
	"sync"

	"github.com/jaunt/jaunt/internal/wake"
)

const (
	stripeCount = 8
	// A stripe this full is written without delay. The rest of it absorbs a stalling disk.
	crowdedBytes = 256 << 10
)

// A stripe gathers one block in memory.
type stripe struct {
	mu       sync.Mutex
	block    []byte
	records  int64
	appended int64
	closed   bool
	_        [72]byte // keeps neighbours off this cache line
}

// Append adds the parts, joined, as one record. It neither allocates nor waits for the disk. A record that is longer
// than MaxRecordBytes or finds no room is dropped and counted. Callers with different hints rarely share a lock.
func (j *Journal) Append(hint uint32, parts ...[]byte) {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if size <= MaxRecordBytes {
		for try := range uint32(stripeCount) {
			if j.appendTo(&j.stripes[(hint+try)%stripeCount], size, parts) {
				return
			}
		}
	}
	s := &j.stripes[hint%stripeCount]
	s.mu.Lock()
	s.appended++
	s.mu.Unlock()
	j.overflow.Add(1)
}

func (j *Journal) appendTo(s *stripe, size int, parts [][]byte) bool {
	s.mu.Lock()
	before := len(s.block)
	after := before + recordHeaderBytes + size
	if s.closed || after > maxBlockBytes {
		s.mu.Unlock()
		return false
	}
	s.block = s.block[:after]
	binary.LittleEndian.PutUint16(s.block[before:], uint16(size))
	rest := s.block[before+recordHeaderBytes:]
	for _, part := range parts {
		rest = rest[copy(rest, part):]
	}
	s.records++
	s.appended++
	s.mu.Unlock()

	if before == blockHeaderBytes {
		wake.Up(j.buffered)
	}
	if before < crowdedBytes && after >= crowdedBytes {
		wake.Up(j.crowded)
	}
	return true
}

// take swaps the stripe's block for an empty one.
func (s *stripe) take(empty []byte) (block []byte, records int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.records == 0 {
		return empty, 0
	}
	block, records = s.block, s.records
	s.block, s.records = empty, 0
	return block, records
}
