package integrity_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/migrate"
	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func inDuckDB(t *testing.T, s *apitest.Server, statements ...string) {
	t.Helper()
	s.Stop()
	db := open(t, "duckdb", filepath.Join(s.Data, "clicks.duckdb"))
	db.run(statements...)
	must(t, db.Close())
}

func visit(t *testing.T, s *apitest.Server, codes ...string) {
	t.Helper()
	for _, code := range codes {
		s.Visit(t, "/"+code).Has(t, http.StatusFound)
	}
}

// withHistory gives link 1 archived, imported, undated and recent clicks, 12 in all, and a bot. Link 2 has one since its erasure.
func withHistory(t *testing.T) (s *apitest.Server, archives []string) {
	s = apitest.Start(t, "")
	s.Create(t, `{"url": "https://example.com/", "code": "old"}`)
	s.Create(t, `{"url": "https://example.com/", "code": "erased"}`)
	visit(t, s, "old", "old", "erased")
	s.Visit(t, "/old", "User-Agent: Googlebot/2.1").Has(t, http.StatusFound)
	inDuckDB(t, s, "UPDATE clicks SET clicked_at = clicked_at - INTERVAL 100 DAY")
	records(t, s, "").run("INSERT INTO imported_counts VALUES (1, 1, 9, 0, 0, 0, 0)",
		"UPDATE link_counts SET clicks = clicks + 9 WHERE link_id = 1", "UPDATE link_ranks SET clicks = clicks + 9 WHERE link_id = 1")
	s.Restart(func(s *config.Settings) { s.ClickRetention = 30 * 24 * time.Hour })
	history, err := s.Statistics().BeginHistory(t.Context(), t.TempDir(), false)
	must(t, err)
	defer history.Close()
	for _, age := range []time.Duration{time.Hour, 200 * 24 * time.Hour} {
		must(t, history.Add(1, 1, 1, &source.Click{At: time.Now().Add(-age), UserAgent: apitest.Chrome}))
	}
	_, _, err = history.Finish(t.Context())
	must(t, err)
	testkit.Until(t, "two days are archived", func() bool {
		archives, _ = filepath.Glob(filepath.Join(s.Data, "archive", "*.parquet"))
		return len(archives) >= 2
	})
	succeed(t, s, "DELETE /links/erased/clicks", "")
	visit(t, s, "old", "erased")
	return s, archives
}

func miscount(t *testing.T, s *apitest.Server) {
	t.Helper()
	testkit.Until(t, "the erasure is over", func() bool {
		_, pending, err := s.Statistics().Warehouse.Erasures(t.Context())
		return err == nil && !pending
	})
	finds(t, check(t, s))
	db := records(t, s, "")
	db.run("UPDATE link_counts SET clicks = 3, bots = 0 WHERE link_id = 1",
		"UPDATE link_counts SET clicks = 50 WHERE link_id = 2", "UPDATE link_ranks SET clicks = 50 WHERE link_id = 2")
	finds(t, check(t, s), `repaired counter_low link 1 "old": its counter has 3 clicks and 0 bots, and the warehouse accounts for 12 and 1`,
		`damaged counter_high link 2 "erased": its counter has 50 clicks and 0 bots, and the warehouse accounts for 1 and 0`)
	if old, erased := s.Get(t, "old").Clicks, s.Get(t, "erased").Clicks; old != 12 || erased != 50 {
		t.Errorf("the counters have %d and %d clicks", old, erased)
	}
	finds(t, check(t, s, "--lower-counters"), "repaired counter_high link 2 ")
	finds(t, check(t, s))
}

func TestCountersAndArchives(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	s, archives := withHistory(t)
	miscount(t, s)

	must(t, os.Rename(archives[0], archives[0]+".moved"))
	finds(t, check(t, s))
	must(t, os.Remove(archives[0]+".moved"))
	must(t, os.Truncate(archives[1], 100))
	finds(t, check(t, s), "damaged archive_missing archive/"+filepath.Base(archives[0]), "damaged archive_unreadable archive/"+filepath.Base(archives[1]))

	inDuckDB(t, s, "DELETE FROM archives", "DELETE FROM clicks WHERE link_id = 2 OR journal = '00000000-0000-0000-0000-000000000001'")
	finds(t, check(t, s), "damaged counter_high link 2 ", `noted imported_clicks_missing link 1 "old": the warehouse has 1 of its 2`)
}

func TestCountersInClickHouse(t *testing.T) {
	t.Parallel()
	warehouse := servers.NewWarehouse(t)
	s, _ := withHistory(t)
	s.Stop()
	settings := config.Defaults()
	settings.Data, settings.Warehouse, settings.MemoryBytes = s.Data, warehouse, 256<<20
	_, err := migrate.Run(t.Context(), settings, io.Discard)
	must(t, err)
	s.Restart(apitest.WithWarehouse(warehouse), func(s *config.Settings) { s.ClickRetention = 0 })
	succeed(t, s, "DELETE /links/erased/clicks", "")
	visit(t, s, "erased")
	finds(t, check(t, s))
	miscount(t, s)
	s.Stop()
	finds(t, check(t, s, "--warehouse", warehouse))
	finds(t, check(t, s), "damaged unchecked warehouse")
}

func TestNodesWithADuckDBEach(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	servers.OnPostgres(t, func(t *testing.T, address string) {
		first, second := apitest.Start(t, address), apitest.Start(t, address)
		first.Create(t, `{"url": "https://example.com/", "code": "both"}`)
		visit(t, first, "both")
		finds(t, check(t, first))
		visit(t, second, "both", "both")
		finds(t, check(t, second, "--lower-counters"), "noted counter_high link 1 ")
		succeed(t, first, "DELETE /links/both/clicks", "")
		finds(t, check(t, second), "noted counter_low link 1 ")
		if clicks := second.Get(t, "both").Clicks; clicks != 0 {
			t.Errorf("%d erased clicks have come back", clicks)
		}
	})
}
