package warehouse

import (
	"os"
	"sync"
	"unsafe"
)

// Visitors and addresses are counted here, since they are evenly spread 64-bit hashes already. They are dealt into
// piles by their first byte, and each pile is then small enough for a set that stays in the processor's cache.

const (
	piles = 256
	// A pile goes to the disk in blocks of this many words.
	blockWords     = 4096
	blocksInFlight = 32
)

type block [blockWords]uint64

// A spool holds the piles: 8 MiB in memory, and the rest in a file.
type spool struct {
	create func() (*os.File, error)
	file   *os.File
	size   int64
	// err is a failure to make the file.
	err error
	// Writing a block takes about as long as filling it, so another goroutine does it. written gives its first failure.
	full, free chan *block
	written    chan error

	filled [piles]int
	// The tails fill in step, and without the padding their ends would compete for the same lines of the cache.
	tails  *[piles][blockWords + 8]uint64
	blocks [piles][]int64 // offsets in the file
}

var spareTails = sync.Pool{New: func() any { return new([piles][blockWords + 8]uint64) }}

func newSpool(create func() (*os.File, error)) *spool {
	return &spool{create: create, tails: spareTails.Get().(*[piles][blockWords + 8]uint64)}
}

// add puts each hash on its pile.
func (s *spool) add(hashes []uint64) {
	for _, hash := range hashes {
		pile := hash >> 56
		s.tails[pile][s.filled[pile]] = hash
		if s.filled[pile]++; s.filled[pile] == blockWords {
			s.spill(pile)
		}
	}
}

// addPairs keeps a word behind each hash. A spool holds only pairs, or none.
func (s *spool) addPairs(hashes, words []uint64) {
	for i, hash := range hashes {
		pile := hash >> 56
		s.tails[pile][s.filled[pile]], s.tails[pile][s.filled[pile]+1] = hash, words[i]
		if s.filled[pile] += 2; s.filled[pile] == blockWords {
			s.spill(pile)
		}
	}
}

func (s *spool) spill(pile uint64) {
	if s.file == nil && s.err == nil {
		if s.file, s.err = s.create(); s.err == nil {
			s.startWriting()
		}
	}
	if s.err == nil {
		b := <-s.free
		copy(b[:], s.tails[pile][:])
		s.full <- b
		s.blocks[pile] = append(s.blocks[pile], s.size)
		s.size += int64(len(bytesOf(b[:])))
	}
	s.filled[pile] = 0
}

func (s *spool) startWriting() {
	s.full, s.free, s.written = make(chan *block, blocksInFlight), make(chan *block, blocksInFlight), make(chan error, 1)
	for range blocksInFlight {
		s.free <- new(block)
	}
	go func(full <-chan *block) {
		var err error
		for b := range full {
			if err == nil {
				_, err = s.file.Write(bytesOf(b[:]))
			}
			s.free <- b
		}
		s.written <- err
	}(s.full)
}

// finish waits until every block is in the file. Nothing may be added after it.
func (s *spool) finish() error {
	if s.full != nil {
		close(s.full)
		s.full, s.err = nil, <-s.written
	}
	return s.err
}

// read visits a pile a block at a time, and uses it up.
func (s *spool) read(pile int, visit func(words []uint64)) error {
	if err := s.finish(); err != nil {
		return err
	}
	visit(s.tails[pile][:s.filled[pile]])
	words := s.tails[pile][:blockWords]
	for _, offset := range s.blocks[pile] {
		if _, err := s.file.ReadAt(bytesOf(words), offset); err != nil {
			return err
		}
		visit(words)
	}
	return nil
}

func (s *spool) close() {
	_ = s.finish() // Whoever needed the file has heard of a failure.
	spareTails.Put(s.tails)
	if s.file != nil {
		removeScratch(s.file)
	}
}

func bytesOf(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

// A hashSet probes linearly, and marks a free slot with 0. Go's map takes several times as long.
type hashSet struct {
	slots   []uint64
	used    int
	hasZero bool
}

// scatter is odd, so multiplying by it loses nothing.
const scatter = 0x9e3779b97f4a7c15

// add reports whether the hash is new.
func (s *hashSet) add(hash uint64) bool {
	if hash == 0 {
		fresh := !s.hasZero
		s.hasZero = true
		return fresh
	}
	if 3*s.used >= len(s.slots) {
		s.grow()
	}
	mask := uint64(len(s.slots) - 1)
	for i := hash * scatter >> 32 & mask; ; i = (i + 1) & mask {
		switch s.slots[i] {
		case hash:
			return false
		case 0:
			s.slots[i] = hash
			s.used++
			return true
		}
	}
}

func (s *hashSet) grow() {
	old := s.slots
	s.slots, s.used = make([]uint64, max(2*len(old), 64)), 0
	for _, hash := range old {
		if hash != 0 {
			s.add(hash)
		}
	}
}

// empty returns how many hashes the set had.
func (s *hashSet) empty() int64 {
	count := int64(s.used)
	if s.hasZero {
		count++
	}
	clear(s.slots)
	s.used, s.hasZero = 0, false
	return count
}
