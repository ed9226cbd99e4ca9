// Package throttle counts events by key or by address in fixed memory, and says who has had too many.
package throttle

import (
	"encoding/binary"
	"hash/maphash"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/proxy"
)

const (
	// A key may be in any slot of one set. The table takes 3 MiB.
	sets, slotsPerSet = 1 << 14, 8
	locks             = 256
)

var (
	seed = maphash.MakeSeed()
	// Times count from epoch on the monotonic clock, so setting the wall clock frees and blocks nobody.
	epoch = time.Now()
)

// Rate allows Count events in a window of length Per, which opens with the first of them. The zero Rate allows all.
type Rate struct {
	Count int64
	Per   time.Duration
}

// Key says whose events are counted.
type Key uint64

func ID(id int64) Key { return Key(id) }

// Text is a secret hash, which is never 0. Unlike the other keys, it differs between nodes.
func Text(text string) Key { return Key(maphash.String(seed, text) | 1<<63) }

// Address is the same for a whole IPv6 /64, which one household has.
func Address(address netip.Addr) Key {
	address = proxy.Untranslated(address)
	octets := address.As16()
	if address.Unmap().Is6() {
		return Key(binary.BigEndian.Uint64(octets[:8]))
	}
	// As a /64 this is multicast, from which nobody sends.
	return Key(0xff<<56 | binary.BigEndian.Uint64(octets[8:]))
}

// Verdict is how a key stands after an event. The zero Verdict says that no limit applies.
type Verdict struct {
	Refused          bool
	Limit, Remaining int64
	// Reset is the time until the window ends.
	Reset time.Duration
}

// Tighter returns the verdict that leaves less room.
func (v Verdict) Tighter(other Verdict) Verdict {
	if v.Limit == 0 || other.Refused || !v.Refused && other.Limit != 0 && other.Remaining < v.Remaining {
		return other
	}
	return v
}

// Limiter is safe for concurrent use. A nil Limiter allows everything.
type Limiter struct {
	rate    Rate
	penalty time.Duration
	// anyFullUntil lets Wait skip the table, and its callers the search for a key, while nobody is at the limit.
	anyFullUntil atomic.Int64
	locks        [locks]sync.Mutex
	// table is made for the first event, so an idle server does without.
	once  sync.Once
	table *[sets][slotsPerSet]slot

	// shared is nil unless other nodes count too, under the same name.
	shared    *Shared
	name      string
	announces bool
}

// slot is written under its set's lock, and may be read without.
type slot struct {
	mark          atomic.Uint64
	endsAt, count atomic.Int64
}

// New returns nil for the zero Rate. With a penalty, a window that fills up ends that long afterwards.
func New(rate Rate, penalty time.Duration) *Limiter {
	if rate.Count == 0 {
		return nil
	}
	return &Limiter{rate: rate, penalty: penalty}
}

func (l *Limiter) Rate() Rate { return l.rate }

// Take counts an event, unless the key's window is full.
func (l *Limiter) Take(key Key, now time.Time) Verdict {
	if l == nil {
		return Verdict{}
	}
	if l.shared != nil {
		return l.takeShared(key, now)
	}
	return l.takeAlone(l.mark(key), now)
}

// mark is a secret hash, so nobody can aim at another's slot. It is never 0.
func (l *Limiter) mark(key Key) uint64 {
	if l.shared != nil {
		return l.shared.hash(key) | 1<<63
	}
	return maphash.Comparable(seed, key) | 1<<63
}

// lock returns the lock of the mark's set, held.
func (l *Limiter) lock(mark uint64) *sync.Mutex {
	l.once.Do(func() { l.table = new([sets][slotsPerSet]slot) })
	lock := &l.locks[mark%sets%locks]
	lock.Lock()
	return lock
}

func (l *Limiter) takeAlone(mark uint64, now time.Time) Verdict {
	at := int64(now.Sub(epoch))
	defer l.lock(mark).Unlock()
	s := l.window(mark, at)
	refused := s.count.Load() == l.rate.Count
	if !refused && s.count.Add(1) == l.rate.Count {
		if l.penalty > 0 {
			s.endsAt.Store(at + int64(l.penalty))
		}
		l.noteFull(s.endsAt.Load())
	}
	return Verdict{Refused: refused, Limit: l.rate.Count, Remaining: l.rate.Count - s.count.Load(), Reset: time.Duration(s.endsAt.Load() - at)}
}

// window finds or opens the key's. A crowded set forgets the key with the fewest events, so a flood of new keys
// neither frees one that is at its limit nor blocks an innocent one.
func (l *Limiter) window(mark uint64, at int64) *slot {
	set := &l.table[mark%sets]
	var chosen *slot
	var fewest int64
	for i := range set {
		s, count := &set[i], int64(0)
		if s.endsAt.Load() > at {
			count = s.count.Load()
		}
		if s.mark.Load() == mark {
			if chosen = s; count > 0 {
				return s
			}
			break
		}
		if chosen == nil || count < fewest {
			chosen, fewest = s, count
		}
	}
	// The count goes first, so that a reader never takes the old one for the new key's.
	chosen.count.Store(0)
	chosen.mark.Store(mark)
	chosen.endsAt.Store(at + int64(l.rate.Per))
	return chosen
}

func (l *Limiter) noteFull(until int64) {
	for {
		if latest := l.anyFullUntil.Load(); latest >= until || l.anyFullUntil.CompareAndSwap(latest, until) {
			return
		}
	}
}

// AnyFull reports whether Wait could be positive for some key.
func (l *Limiter) AnyFull(now time.Time) bool {
	if l == nil {
		return false
	}
	until := l.anyFullUntil.Load()
	return until != 0 && until > int64(now.Sub(epoch))
}

// Wait is how long the key's window stays full, or 0. It takes no lock and allocates nothing.
func (l *Limiter) Wait(key Key, now time.Time) time.Duration {
	if !l.AnyFull(now) {
		return 0
	}
	mark := l.mark(key)
	set := &l.table[mark%sets]
	for i := range set {
		if s := &set[i]; s.mark.Load() == mark && s.count.Load() == l.rate.Count {
			return max(0, time.Duration(s.endsAt.Load())-now.Sub(epoch))
		}
	}
	return 0
}

// Seconds rounds a wait up, as Retry-After needs it.
func Seconds(wait time.Duration) int64 { return max(1, int64((wait+time.Second-1)/time.Second)) }
