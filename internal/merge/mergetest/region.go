// Package mergetest runs regions without a network or a server: real stores and services, and a clock that a test sets.
package mergetest

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/store"
)

// Admin is the first administrator.
var Admin = access.Caller{AccountID: account.FirstID, SpaceID: space.FirstID, Kind: access.AccountKey, Admin: true, Vouched: true}

type Region struct {
	ID region.ID
	// Path is the SQLite file, if that is the engine.
	Path    string
	Store   *store.Store
	Replica *merge.Replica
	// Clock is the machine's, in microseconds. It stands still until it is set.
	Clock atomic.Int64
	// Services is nil until Serve.
	*Services

	feed relay
}

// Open returns an empty database that has not entered the regions. Without a URL it is an SQLite file.
func Open(t testing.TB, id region.ID, url string) *Region {
	t.Helper()
	r := &Region{ID: id, Path: filepath.Join(t.TempDir(), "jaunt.db")}
	r.Clock.Store(time.Now().UnixMicro())
	var err error
	r.Store, err = store.Open(t.Context(), store.Options{
		URL: url, Path: r.Path, Log: slog.New(slog.DiscardHandler),
		RegionClock: func() time.Time { return time.UnixMicro(r.Clock.Load()).UTC() },
	})
	Check(t, err)
	r.Replica = &merge.Replica{Store: r.Store}
	r.Store.Subscribe(&r.feed)
	t.Cleanup(func() {
		if err := errors.Join(r.Stop(), r.Store.Close()); err != nil {
			t.Error(err)
		}
	})
	return r
}

// News returns the changes since it was last called.
func (r *Region) News() (changes []change.Change) {
	r.feed.mu.Lock()
	defer r.feed.mu.Unlock()
	changes, r.feed.changes = r.feed.changes, nil
	return changes
}

// Summary covers all the region's records.
func (r *Region) Summary(ctx context.Context, mend bool) (whole merge.Summary, err error) {
	for !whole.Done && err == nil {
		var part merge.Summary
		part, err = r.Replica.Summarise(ctx, whole.Next, mend)
		whole.Add(&part)
	}
	return whole, err
}

// relay lets services come and go on a store that stays open.
type relay struct {
	mu          sync.Mutex
	subscribers []change.Subscriber
	changes     []change.Change
}

func (r *relay) replace(subscribers ...change.Subscriber) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.subscribers = subscribers
}

func (r *relay) Changed(changes []change.Change) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.changes = slices.Concat(r.changes, changes)
	for _, s := range r.subscribers {
		s.Changed(changes)
	}
}

func (r *relay) Lost(ctx context.Context) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.subscribers {
		err = cmp.Or(err, s.Lost(ctx))
	}
	return err
}

func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
