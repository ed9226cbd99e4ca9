package store_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/store/storetest"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestTheBreakerOpensForAHangButNotForSlowQueries(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	servers.EachShared(t, func(t *testing.T, url string) {
		t.Parallel()
		if servers.IsSharded(url) {
			t.Skip("a sharded database takes one host")
		}
		network := servers.NewProxy(t, url)
		// With a second host, even one that is down, a hang is given up sooner.
		down := servers.NewProxy(t, url)
		down.Cut()
		hung, slow := storetest.At(t, servers.JoinHosts(network.URL, down.URL)).Open(t), storetest.At(t, servers.JoinHosts(url, down.URL)).Open(t)
		alone := storetest.At(t, network.URL).Open(t)
		var callers sync.WaitGroup
		defer callers.Wait()

		// These take every reader's connection for longer than a hang takes to be noticed.
		sleep := "SELECT SLEEP(6)"
		if strings.HasPrefix(url, "postgres") {
			sleep = "SELECT 0 FROM pg_sleep(6)"
		}
		for range 16 {
			callers.Go(func() {
				if _, err := slow.Numbers(sleep); err != nil {
					t.Errorf("a slow query gave %v", err)
				}
			})
		}
		callers.Go(func() {
			for range 50 {
				impatient, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
				_ = slow.Ping(impatient)
				cancel()
			}
			if err := slow.Write(t.Context(), adding(sample(1))); err != nil {
				t.Errorf("a write after impatient callers gave %v", err)
			}
		})

		// A host whose very first probe gets no answer is given up at once.
		time.Sleep(time.Second)
		network.Hang()
		callers.Go(func() {
			if err := alone.Ping(t.Context()); err != nil {
				t.Errorf("a read that only had a pause to sit out gave %v", err)
			}
		})
		// The write was waiting when the breaker opened, and the read comes after that.
		if err := hung.Write(t.Context(), adding(sample(2))); !fault.Is(err, fault.Unavailable) {
			t.Errorf("the write gave %v", err)
		}
		// The first reads may still meet connections that are being closed.
		testkit.Until(t, "the breaker refuses a read", func() bool {
			err := hung.Ping(t.Context())
			return fault.Is(err, fault.Unavailable) && strings.Contains(err.Error(), "does not answer in time")
		})
		time.Sleep(time.Second)
		network.Restore()
		testkit.Until(t, "the breaker closes", func() bool { return hung.Ping(t.Context()) == nil })
		check(t, hung.Write(t.Context(), adding(sample(2))))
	})
}
