package throttle

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dchest/siphash"

	"github.com/jaunt/jaunt/internal/pause"
)

const hearEvery = 250 * time.Millisecond

// Tally counts for all nodes. Its calls must fail soon if it is away.
type Tally interface {
	// Take is Limiter.Take, for the window with this name.
	Take(name string, rate Rate, penalty time.Duration) (Verdict, error)
	Announce(Block) error
	// Blocks returns those that were announced after a place, which is empty at first, and the next place.
	Blocks(after string) (blocks []Block, last string, err error)
}

// Block names a full window.
type Block struct {
	Name string
	Left time.Duration
}

// Shared makes limiters count across nodes. Each keeps the last count that it saw, and goes on from there alone while
// the tally is away. A nil Shared leaves limiters as they are.
type Shared struct {
	tally  Tally
	secret [2]uint64

	mu      sync.Mutex
	strikes map[string]*Limiter
}

// NewShared takes a secret that all nodes have. It keeps addresses from the tally.
func NewShared(tally Tally, secret []byte) *Shared {
	sum := sha256.Sum256(append([]byte("limits:"), secret...))
	return &Shared{
		tally: tally, strikes: map[string]*Limiter{},
		secret: [2]uint64{binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])},
	}
}

// Limiter takes one that is not in use yet, and whose keys will come from ID or Address.
func (s *Shared) Limiter(name string, l *Limiter) *Limiter {
	if s != nil && l != nil {
		// A node with another rate must not cut these windows short, or stretch them.
		l.shared, l.name = s, fmt.Sprintf("%s:%d:%d:%d", name, l.rate.Count, l.rate.Per.Milliseconds(), l.penalty.Milliseconds())
	}
	return l
}

// Strikes is like Limiter. Blocks are also told to every node, so that Blocked need not ask.
func (s *Shared) Strikes(name string, strikes *Strikes) *Strikes {
	if s != nil && strikes != nil {
		l := s.Limiter(name, strikes.Limiter)
		l.announces = true
		s.mu.Lock()
		defer s.mu.Unlock()
		s.strikes[l.name] = l
	}
	return strikes
}

// Run takes over other nodes' blocks until ctx ends. It must begin after the last call of Strikes.
func (s *Shared) Run(ctx context.Context) {
	for place, again := "", true; again; again = pause.For(ctx, hearEvery) {
		now := time.Now()
		blocks, next, err := s.tally.Blocks(place)
		if place = next; err != nil {
			// The tally may come back with another past.
			place = ""
		}
		for _, block := range blocks {
			name, digits, _ := strings.Cut(block.Name, "/")
			s.mu.Lock()
			l := s.strikes[name]
			s.mu.Unlock()
			if mark, err := strconv.ParseUint(digits, 16, 64); err == nil && l != nil {
				l.mirror(mark, Verdict{Reset: block.Left}, now)
			}
		}
	}
}

func (s *Shared) hash(key Key) uint64 {
	var octets [8]byte
	binary.LittleEndian.PutUint64(octets[:], uint64(key))
	return siphash.Hash(s.secret[0], s.secret[1], octets[:])
}

// takeShared does not ask about a window that it knows to be full, so a flood stays on its node.
func (l *Limiter) takeShared(key Key, now time.Time) Verdict {
	if wait := l.Wait(key, now); wait > 0 {
		return Verdict{Refused: true, Limit: l.rate.Count, Reset: wait}
	}
	mark := l.mark(key)
	name := l.name + "/" + strconv.FormatUint(mark, 16)
	verdict, err := l.shared.tally.Take(name, l.rate, l.penalty)
	if err != nil {
		return l.takeAlone(mark, now)
	}
	l.mirror(mark, verdict, now)
	if l.announces && !verdict.Refused && verdict.Remaining == 0 {
		// If this is lost, each node learns of the block at the address's next failure there.
		_ = l.shared.tally.Announce(Block{Name: name, Left: verdict.Reset})
	}
	return verdict
}

// mirror makes this node's window like the shared one.
func (l *Limiter) mirror(mark uint64, v Verdict, now time.Time) {
	at := int64(now.Sub(epoch))
	defer l.lock(mark).Unlock()
	s, count := l.window(mark, at), l.rate.Count-v.Remaining
	// Answers may arrive out of order, and the tally may have forgotten what this node counted.
	if count < s.count.Load() {
		return
	}
	s.endsAt.Store(at + int64(v.Reset))
	if s.count.Store(count); v.Remaining == 0 {
		l.noteFull(s.endsAt.Load())
	}
}
