package cache

import (
	"context"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/rarely"
)

const (
	// secondFormat keeps builds apart that have no version. Raise it with any change to a cached form or to the sums.
	secondFormat = "1"
	entryLasts   = time.Hour
	// A node that has not read the feed for so long can prove nothing.
	heardWithin = time.Second
)

// Remote is a cache that all nodes share. It may lose, keep or bring back any value. Its calls must fail soon if it is away.
type Remote interface {
	// Get gives nil for a key that has no value.
	Get(keys ...string) ([][]byte, error)
	Put(values map[string][]byte, life time.Duration) error
	// Swap sets a key if it still has the old value.
	Swap(key string, old, value []byte, life time.Duration) (swapped bool, err error)
}

type Feed interface {
	HeardUntil() time.Time
	HeardPosition(ctx context.Context) (change.Position, error)
	AddWitness(ctx context.Context) (id int64, err error)
	Replay(ctx context.Context, witness int64, from, to change.Position, visit func([]change.Change)) error
}

// Second is a cache between a node's memory and the database. Nothing is ever deleted from it: an entry is sealed with
// the changes that its key had seen, and no longer opens after another. docs/design/caches.md has the argument.
type Second struct {
	remote  Remote
	feed    Feed
	secret  []byte
	prefix  string
	eraSeal cipher.AEAD
	// history is nil before the first era, and after a gap in the feed.
	history atomic.Pointer[history]
	fills   fills

	links, spaces struct{ hits, misses atomic.Int64 }
	// sparedSpaceReads counts the batches of spaces that were all hits.
	sparedSpaceReads, writes atomic.Int64

	stop    context.CancelFunc
	workers sync.WaitGroup
}

// NewSecond returns a cache that must be subscribed to the feed before those that load from it, and then started.
// Each release has its own entries.
func NewSecond(remote Remote, feed Feed, secret []byte, release string) *Second {
	secret = derive(secret, secondFormat+":"+release)
	return &Second{
		remote: remote, feed: feed, secret: secret, stop: func() {},
		prefix: "cache:" + hex.EncodeToString(derive(secret, "prefix")[:4]) + ":", eraSeal: newSeal(derive(secret, "era")),
	}
}

func (s *Second) Changed(changes []change.Change) {
	if h := s.history.Load(); h != nil {
		h.hear(changes)
	}
}

func (s *Second) Lost(context.Context) error {
	s.history.Store(nil)
	return nil
}

func (s *Second) Start(ctx context.Context, log *slog.Logger) {
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.workers.Go(func() {
		var warning rarely.Gate
		for wait := time.Duration(0); pause.For(ctx, wait); {
			err := s.agreeOnEra(ctx)
			if err != nil && ctx.Err() == nil && warning.Open(time.Now(), time.Minute) {
				log.Warn("cannot use the second cache before the change feed is read", "error", err)
			}
			// The remote cache is still connecting at a start, and asking it costs nothing then.
			if wait = checkEraEvery; err == nil && s.ready() == nil {
				wait /= 20
			}
		}
	})
	s.workers.Go(func() {
		for pause.For(ctx, fillEvery) {
			s.writeFills()
		}
	})
}

func (s *Second) ready() *history {
	if h := s.history.Load(); h != nil && h.whole.Load() {
		return h
	}
	return nil
}

// current is nil unless entries can be proved.
func (s *Second) current() *history {
	if time.Since(s.feed.HeardUntil()) > heardWithin {
		return nil
	}
	return s.ready()
}

// remoteKey does not give a code away.
func (s *Second) remoteKey(key string) string {
	sum := sha256.Sum256(append([]byte(key), s.secret...))
	return s.prefix + base64.RawURLEncoding.EncodeToString(sum[:15])
}

// get gives nil for each key that has no entry with all the changes that this node has heard of.
func (s *Second) get(keys ...string) [][]byte {
	values := make([][]byte, len(keys))
	if s.current() == nil {
		return values
	}
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = s.remoteKey(key)
	}
	sealed, err := s.remote.Get(names...)
	if h := s.current(); h != nil && err == nil {
		for i, key := range keys {
			values[i], _ = h.seal.Open(nil, nil, sealed[i], h.stamp(key))
		}
	}
	return values
}

type SecondStats struct {
	// Ready says that entries can be proved.
	Ready                                                bool
	LinkHits, LinkMisses, SpaceHits, SpaceMisses, Writes int64
	// SparedSpaceReads counts the loads of spaces that did not reach the database.
	SparedSpaceReads int64
}

func (s *Second) Stats() SecondStats {
	return SecondStats{
		Ready: s.current() != nil, LinkHits: s.links.hits.Load(), LinkMisses: s.links.misses.Load(),
		SpaceHits: s.spaces.hits.Load(), SpaceMisses: s.spaces.misses.Load(), Writes: s.writes.Load(),
		SparedSpaceReads: s.sparedSpaceReads.Load(),
	}
}

func (s *Second) Close() error {
	s.stop()
	s.workers.Wait()
	return nil
}
