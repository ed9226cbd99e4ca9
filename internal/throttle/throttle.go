// Package throttle counts events by key or by address in fixed memory, and says who has had too many.
package throttle

import (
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

// Key is a secret hash, so nobody can aim at another's slot. It is never 0.
type Key uint64

func ID(id int64) Key      { return Key(maphash.Comparable(seed, id) | 1<<63) }
func Text(text string) Key { return Key(maphash.String(seed, text) | 1<<63) }

// Address is the same for a whole IPv6 /64, which one household has.
func Address(address netip.Addr) Key {
	address = proxy.Untranslated(address)
	octets := address.As16()
	if address.Unmap().Is6() {
		clear(octets[8:])
	}
	return Key(maphash.Bytes(seed, octets[:]) | 1<<63)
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
}

// slot is written under its set's lock, and may be read without.
type slot struct {
	key           atomic.Uint64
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
	l.once.Do(func() { l.table = new([sets][slotsPerSet]slot) })
	at, lock := int64(now.Sub(epoch)), &l.locks[key%sets%locks]
	lock.Lock()
	defer lock.Unlock()
	s := l.window(key, at)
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
func (l *Limiter) window(key Key, at int64) *slot {
	set := &l.table[key%sets]
	var chosen *slot
	var fewest int64
	for i := range set {
		s, count := &set[i], int64(0)
		if s.endsAt.Load() > at {
			count = s.count.Load()
		}
		if s.key.Load() == uint64(key) {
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
	chosen.key.Store(uint64(key))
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
	set := &l.table[key%sets]
	for i := range set {
		if s := &set[i]; s.key.Load() == uint64(key) && s.count.Load() == l.rate.Count {
			return max(0, time.Duration(s.endsAt.Load())-now.Sub(epoch))
		}
	}
	return 0
}

// Seconds rounds a wait up, as Retry-After needs it.
func Seconds(wait time.Duration) int64 { return max(1, int64((wait+time.Second-1)/time.Second)) }
