// Package store keeps Jaunt's records in an SQL database. Concurrent writes share a transaction and its sync to disk,
// and each commit adds its changes to the feed. docs/design/store.md explains the rules that let it be sharded.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/change"
)

type Options struct {
	// URL is that of a PostgreSQL or MySQL database. Without it, Path is the SQLite file.
	URL, Path string
	// ReplicasURL is like URL, with the hosts of read replicas.
	ReplicasURL string
	// CacheBytes bounds the pages that SQLite keeps for writing, and BulkCacheBytes those during a bulk load.
	CacheBytes, BulkCacheBytes int64
	Log                        *slog.Logger
	// RegionClock stands in for the machine's clock in a region's stamps.
	RegionClock func() time.Time
}

// Store is safe for concurrent use.
type Store struct {
	*engine
	log    *slog.Logger
	feed   *feed
	writer *writer
	// follower is nil unless the engine is shared.
	follower *follower
	replicas *replicas
	regional *regional

	stop    context.CancelFunc
	workers sync.WaitGroup
}

// Open creates or migrates the database. It refuses one from a newer release without changing it.
func Open(ctx context.Context, o Options) (*Store, error) {
	o.Log = cmp.Or(o.Log, slog.Default())
	copies, err := newReplicas(&o)
	if err != nil {
		return nil, err
	}
	e, name, err := connect(ctx, &o)
	if err != nil {
		return nil, fmt.Errorf("open the database %s: %w", name, err)
	}
	s := &Store{engine: e, log: o.Log, replicas: copies}
	if err = e.migrate(ctx, s.log); err == nil {
		s.feed, err = openFeed(ctx, e, s.log)
	}
	if err == nil && e.shared {
		s.follower, err = startAtHeads(ctx, s.feed)
	}
	if s.regional = (&regional{now: o.RegionClock, store: s}); o.RegionClock == nil {
		s.regional.now = time.Now
	}
	if err == nil {
		s.Subscribe(s.regional)
		err = s.regional.Lost(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the database %s: %w", name, err), e.close())
	}
	s.writer = startWriter(e, s.feed, s.regional, s.log)
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.watchReplicas(ctx)
	if s.follower != nil {
		s.workers.Go(func() { s.follower.run(ctx) })
	}
	if e.shards != nil {
		s.workers.Go(func() { e.shards.keepFinishing(ctx) })
	}
	return s, nil
}

// Subscribe has every later commit reported: this process's at once, and those of others within a fraction of a second.
func (s *Store) Subscribe(subscriber change.Subscriber) { s.feed.subscribe(subscriber) }

// Ping checks that the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, _, err := readRow(ctx, s.engine, settingRows, one[string]{secretsSetting})
	return err
}

// Close finishes the writes that are waiting.
func (s *Store) Close() error {
	s.stop()
	s.workers.Wait()
	s.writer.close()
	return s.close()
}
