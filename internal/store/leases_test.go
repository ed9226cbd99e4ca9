package store_test

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/lease"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func leasesOn(s *store.Store, term time.Duration) *lease.Leases {
	leases := lease.New(s, slog.New(slog.DiscardHandler))
	leases.Term = term
	return leases
}

func TestALeaseHasOneHolderAndIsFreedAtTheEnd(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s := db.Open(t)
		here := leasesOn(s, 10*time.Second)
		callers := []*lease.Leases{here, here, here}
		if s.Shared() {
			callers = append(callers, leasesOn(db.Open(t), here.Term))
		}
		commits, failure := s.Commits(), errors.New("the work's own")
		var holders atomic.Int64
		var running sync.WaitGroup
		for _, leases := range callers {
			running.Go(func() {
				err := leases.Hold(t.Context(), "job", func(ctx context.Context) error {
					defer holders.Add(-1)
					if holders.Add(1) > 1 {
						t.Error("two callers hold one lease")
					}
					time.Sleep(30 * time.Millisecond)
					return leases.Hold(ctx, "another", func(context.Context) error { return failure })
				})
				if !errors.Is(err, failure) {
					t.Errorf("got %v, want the work's error", err)
				}
			})
		}
		running.Wait()
		testkit.Until(t, "the lease is free", func() bool { return must(s.Lease(t.Context(), "job")) == lease.Lease{} })
		if !s.Shared() && s.Commits() != commits {
			t.Error("a lease wrote to SQLite")
		}
	})
}

func TestALeaseStaysWhileRenewedAndItsWorkEndsBeforeItPassesOn(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	servers.EachShared(t, func(t *testing.T, database string) {
		t.Parallel()
		const term = 3 * time.Second
		network := servers.NewProxy(t, database)
		var nodes []*lease.Leases
		for _, address := range []string{network.URL, database} {
			s := must(store.Open(t.Context(), store.Options{URL: address, Log: slog.New(slog.DiscardHandler)}))
			t.Cleanup(func() { s.Close() })
			nodes = append(nodes, leasesOn(s, term))
		}
		holding, outcome := make(chan context.Context), make(chan error, 1)
		go func() {
			outcome <- nodes[0].Hold(t.Context(), "job", func(ctx context.Context) error {
				holding <- ctx
				<-ctx.Done()
				return nil
			})
		}()
		first := <-holding

		var cut atomic.Bool
		defer time.AfterFunc(term*3/2, func() {
			cut.Store(true)
			network.Cut()
		}).Stop()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		check(t, nodes[1].Hold(ctx, "job", func(context.Context) error {
			if !cut.Load() || first.Err() == nil {
				t.Fatalf("the lease passed on; its holder is cut off: %v; its work has ended: %v", cut.Load(), first.Err() != nil)
			}
			return nil
		}))
		if err := <-outcome; !errors.Is(err, lease.ErrLost) {
			t.Errorf("the first holder got %v", err)
		}
	})
}
