package store_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
)

func samples(first, count int64) (links []link.Link) {
	for id := range count {
		links = append(links, sample(first+id))
	}
	return links
}

func TestABulkWriteIsStoredWholeOrNotAtAll(t *testing.T) {
	storetest.Run(t, func(t *testing.T, d *storetest.Database) {
		s := d.Open(t)
		check(t, s.Write(t.Context(), adding(samples(1, 3000)...)))
		check(t, s.Exec("ALTER TABLE link_digests RENAME TO hidden"))
		if err := s.Write(t.Context(), adding(samples(3001, 3000)...)); err == nil {
			t.Error("a statement that failed went unnoticed")
		}
		if count := must(s.Numbers("SELECT COUNT(*) FROM links")); count[0] != 3000 || !has(t, s, "c3000") || has(t, s, "c3001") {
			t.Errorf("%d links are stored", count)
		}
	})
}

func TestSQLiteHasItsBulkSettingsOnlyDuringALoad(t *testing.T) {
	s := must(store.Open(t.Context(), store.Options{Path: filepath.Join(t.TempDir(), "jaunt.db"), CacheBytes: 4 << 20, BulkCacheBytes: 8 << 20}))
	defer s.Close()
	want := func(settings string) {
		t.Helper()
		if got := must(s.WriterSetting("PRAGMA cache_size")) + " " + must(s.WriterSetting("PRAGMA wal_autocheckpoint")); got != settings {
			t.Errorf("the cache and the checkpoints are at %s, not %s", got, settings)
		}
	}
	for first := int64(1); first < 20000; first += 10000 {
		want("-4096 65536")
		check(t, s.Write(t.Context(), adding(samples(first, 1000)...)))
		want("-8192 262144")
		check(t, s.PauseBulk())
	}
}

func TestACodeThatWasExpectedFreeIsStillFound(t *testing.T) {
	storetest.Run(t, func(t *testing.T, d *storetest.Database) {
		s := d.Open(t)
		check(t, s.Write(t.Context(), adding(sample(1))))
		errTaken, errFree := errors.New("taken"), errors.New("free")
		for name, whenFree := range map[string]func(link.Tx) error{
			"claims it": func(tx link.Tx) error {
				tx.PutClaim(link.Claim{DomainID: 1, Folded: "c1", Code: "c1", LinkID: 2})
				return nil
			},
			"only looks": func(link.Tx) error { return nil },
			"refuses":    func(link.Tx) error { return errFree },
		} {
			err := s.WriteLinks(t.Context(), func(p link.Prefetch) { p.ExpectFree(1, "c1") }, func(tx link.Tx) error {
				if claim, taken := tx.Claim(1, "c1"); taken && claim.LinkID == 1 {
					return errTaken
				}
				return whenFree(tx)
			})
			if !errors.Is(err, errTaken) {
				t.Errorf("a write that %s ends in %v", name, err)
			}
		}
	})
}
