package miss

import (
	"bytes"
	"hash/maphash"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/click"
)

const (
	tallySets   = 512
	slotsPerSet = 8
	// maxCredit bounds how long a path that is no longer asked for can defend its slot.
	maxCredit = 1 << 16
)

// Tally gathers misses in a fixed amount of memory until they are saved. Its zero value is ready to use.
//
// A path belongs to one small set of slots. Each visit earns it a credit. A path that finds the set full takes a
// credit from the weakest there, and its slot once none is left. So paths that come once push out only each other.
type Tally struct{ sets [tallySets]set }

type set struct {
	mu    sync.Mutex
	slots [slotsPerSet]slot
	turns uint64
}

type slot struct {
	domainID       int64
	path, referrer []byte
	// count is of the visits since the last drain, and credit outlasts that.
	count, credit int64
	// turn orders the slots of a set by their last visit.
	turn                uint64
	firstSeen, lastSeen int64
}

var seed = maphash.MakeSeed()

// Note counts a visit to a decoded path without its first slash. It waits for no input or output, keeps neither
// slice, and stops allocating once the slots have grown.
func (t *Tally) Note(domainID int64, path, referrer []byte, now time.Time) {
	path, referrer = path[:min(len(path), maxPathBytes)], originOf(referrer)
	s := &t.sets[(maphash.Bytes(seed, path)+uint64(domainID))%tallySets]
	s.mu.Lock()
	defer s.mu.Unlock()
	at := s.slotFor(domainID, path)
	if at == nil {
		return
	}
	if at.count == 0 {
		at.firstSeen, at.referrer = now.UnixMicro(), at.referrer[:0]
	}
	if len(referrer) > 0 {
		at.referrer = append(at.referrer[:0], referrer...)
	}
	s.turns++
	at.count, at.credit, at.turn, at.lastSeen = at.count+1, min(at.credit+1, maxCredit), s.turns, max(now.UnixMicro(), at.firstSeen)
}

// slotFor returns nil if the set is full of paths that are more frequent.
func (s *set) slotFor(domainID int64, path []byte) *slot {
	weakest := &s.slots[0]
	for i := range s.slots {
		at := &s.slots[i]
		if at.domainID == domainID && bytes.Equal(at.path, path) {
			return at
		}
		if at.credit < weakest.credit || at.credit == weakest.credit && at.turn < weakest.turn {
			weakest = at
		}
	}
	if weakest.credit > 1 {
		weakest.credit--
		return nil
	}
	*weakest = slot{domainID: domainID, path: append(weakest.path[:0], path...), referrer: weakest.referrer}
	return weakest
}

// drain returns the visits since the last call, by domain.
func (t *Tally) drain() map[int64]byPath {
	domains := map[int64]byPath{}
	var taken []Miss
	for i := range t.sets {
		taken = t.sets[i].take(taken[:0])
		for _, m := range taken {
			m.Path, m.Referrer = repairPath(m.Path), click.ReferrerHost(m.Referrer)
			if domains[m.DomainID] == nil {
				domains[m.DomainID] = byPath{}
			}
			domains[m.DomainID].add(m)
		}
	}
	return domains
}

func (s *set) take(raw []Miss) []Miss {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.slots {
		at := &s.slots[i]
		if at.count > 0 {
			raw = append(raw, Miss{
				DomainID: at.domainID, Path: "/" + string(at.path), Referrer: string(at.referrer), Count: at.count,
				FirstSeen: time.UnixMicro(at.firstSeen).UTC(), LastSeen: time.UnixMicro(at.lastSeen).UTC(),
			})
		}
		at.count, at.credit = 0, at.credit/2
	}
	return raw
}
