package certificate_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/certificate"
	"github.com/jaunt/jaunt/internal/certificate/vault"
	"github.com/jaunt/jaunt/internal/store/storetest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestStorage(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		ctx, first := t.Context(), db.Open(t)
		second := first
		if first.CatchUp() != nil {
			second = db.Open(t)
		}
		here, there := certificate.NewStorage(first), certificate.NewStorage(second)

		files := map[string]string{"a/b/c": "\x00\xff", "a/b/d": "", "a/b.x": "sibling", "a0": "next", "A/b": "other case"}
		for name, content := range files {
			check(t, here.Store(ctx, name, []byte("replaced")))
			check(t, here.Store(ctx, name, []byte(content)))
		}
		for name, content := range files {
			got, err := there.Load(ctx, name)
			check(t, err)
			same(t, name, string(got), content)
		}
		same(t, "a folder", fmt.Sprint(there.List(ctx, "a", false)), "[a/b a/b.x] <nil>")
		same(t, "all below it", fmt.Sprint(there.List(ctx, "a", true)), "[a/b a/b.x a/b/c a/b/d] <nil>")
		info, err := there.Stat(ctx, "a/b")
		same(t, "a folder is no file", err == nil && !info.IsTerminal, true)
		check(t, there.Delete(ctx, "a/b"))
		_, err = here.Load(ctx, "a/b/c")
		same(t, "a deleted file is missing", errors.Is(err, fs.ErrNotExist), true)
		same(t, "what exists", fmt.Sprint(here.Exists(ctx, "a/b"), here.Exists(ctx, "a/b.x")), "false true")

		var winners atomic.Int32
		var racing sync.WaitGroup
		for i := range 8 {
			racing.Go(func() {
				if got, err := certificate.NewStorage([]vault.Store{first, second}[i%2]).TryLock(ctx, "race"); err != nil {
					t.Error(err)
				} else if got {
					winners.Add(1)
				}
			})
		}
		racing.Wait()
		same(t, "holders of one lock", winners.Load(), 1)

		check(t, here.Lock(ctx, "order"))
		brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
		defer cancel()
		same(t, "a second holder is kept out", there.Lock(brief, "order") != nil, true)
		// The first holder stalls until its lease has run out, and must not then end the next one's.
		check(t, first.WriteCertificates(ctx, func(tx vault.Tx) error {
			lease, _ := tx.CertificateLease("order")
			lease.ExpiresAt = time.Now().Add(-time.Second)
			tx.PutCertificateLease(lease)
			return nil
		}))
		check(t, there.Lock(ctx, "order"))
		check(t, here.Unlock(ctx, "order"))
		same(t, "while it is held", fmt.Sprint(here.TryLock(ctx, "order")), "false <nil>")
		check(t, there.Unlock(ctx, "order"))
		same(t, "once it is free", fmt.Sprint(here.TryLock(ctx, "order")), "true <nil>")
	})
}
