package store

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/code"
)

const (
	// A visitor waits no longer than this for a replica, before the primary is asked.
	replicaTimeout = time.Second
	// Codes share this many slots, so a change sends a few other codes to the primary too.
	codeSlots = 1 << 16
)

// replicas knows which reads a replica may answer. It counts the times that this node hears from the feed as moments.
// Each replica proves up to which moment it has all commits, and may answer for the codes that have not changed since.
type replicas struct {
	all []*replica

	moment atomic.Int64
	// lostAt is the last moment at which any code may have changed.
	lostAt    atomic.Int64
	seed      maphash.Seed
	changedAt []atomic.Int64
}

func newReplicas(o *Options) (*replicas, error) {
	r := &replicas{}
	if o.ReplicasURL == "" {
		return r, nil
	}
	d, hosts, name, err := readAddress(o.ReplicasURL, o.Log)
	if err == nil && o.URL == "" {
		err = errors.New("SQLite has no replicas; name their primary with --database")
	} else if err == nil {
		if of, _, _, _ := readAddress(o.URL, o.Log); of != nil && of != d {
			err = errors.New("their engine is not that of --database")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("use the replicas %s: %w", name, err)
	}
	r.seed, r.changedAt = maphash.MakeSeed(), make([]atomic.Int64, codeSlots)
	for _, h := range hosts {
		r.all = append(r.all, &replica{host: h, log: o.Log})
	}
	return r, nil
}

// watchReplicas must make the first subscription: a cache that has dropped a code may load it again at once.
func (s *Store) watchReplicas(ctx context.Context) {
	if len(s.replicas.all) > 0 {
		s.feed.subscribe(s.replicas)
	}
	for _, r := range s.replicas.all {
		r.engine = &engine{dialect: s.dialect, reads: newPool(r, serverReaders)}
		r.moves = &s.primary.moves
		s.workers.Go(func() { r.follow(ctx, s) })
	}
}

func (r *replicas) Changed(changes []change.Change) {
	moment := r.moment.Add(1)
	for i := range changes {
		if c := &changes[i]; c.Kind.Subject() == "link" {
			for _, text := range c.Names {
				r.slot(c.DomainID, code.Fold(text)).Store(moment)
			}
		}
	}
}

func (r *replicas) Lost(context.Context) error {
	r.lostAt.Store(r.moment.Add(1))
	return nil
}

func (r *replicas) slot(domainID int64, folded string) *atomic.Int64 {
	return &r.changedAt[maphash.Comparable(r.seed, key2(domainID, folded))%codeSlots]
}

func (r *replicas) now() int64 { return r.moment.Load() }

// lastChange is a moment since which the node has heard of no change to the codes that fold alike.
func (r *replicas) lastChange(domainID int64, folded string) int64 {
	if len(r.all) == 0 {
		return 0
	}
	return max(r.lostAt.Load(), r.slot(domainID, folded).Load())
}

// readSince reads from a replica that has reached the moment. If there is none, or it fails, it reads from the primary.
func (s *Store) readSince(ctx context.Context, moment int64, limit time.Duration, read func(context.Context, *engine) error) error {
	var chosen *replica
	fit := 0
	for _, r := range s.replicas.all {
		if r.hasReached(moment) {
			if fit++; rand.N(fit) == 0 {
				chosen = r
			}
		}
	}
	if chosen != nil {
		limited, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		err := read(limited, chosen.engine)
		if err == nil {
			return nil
		}
		s.log.Debug("a replica failed a read", "host", chosen.name, "error", err)
	}
	return read(ctx, s.engine)
}
