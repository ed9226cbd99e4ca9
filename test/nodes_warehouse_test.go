package test

import (
	"database/sql"
	"fmt"
	"net/http"
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestAnErasureReachesTheCountsThatOtherNodesHold(t *testing.T) {
	t.Parallel()
	servers.EachShared(t, func(t *testing.T, database string) {
		shared := apitest.WithWarehouse(servers.NewWarehouse(t))
		one, other := apitest.Start(t, database, shared), apitest.Start(t, database, shared)
		one.Create(t, `{"url": "https://example.com/", "code": "sale"}`)
		for _, node := range []*apitest.Server{one, other, other} {
			node.Visit(t, "/sale").Has(t, http.StatusFound)
			node.AwaitClicks(t)
		}
		expect := func(clicks int64) {
			t.Helper()
			if got := one.Stats(t, "code=sale").Clicks; got != clicks {
				t.Errorf("the statistics count %d clicks, want %d", got, clicks)
			}
		}
		expect(3)
		one.Call(t, "DELETE /links/sale/clicks", "").Has(t, http.StatusNoContent)
		expect(0)

		// Its stop adds three clicks to the counter, of which two are erased.
		other.Visit(t, "/sale").Has(t, http.StatusFound)
		other.Stop()
		testkit.Until(t, "the erasure has ended", func() bool {
			_, unswept, err := one.Statistics().Warehouse.Erasures(t.Context())
			return err == nil && !unswept
		})
		if expect(1); one.Get(t, "sale").Clicks != 1 {
			t.Errorf("the link counts %d clicks, want 1", one.Get(t, "sale").Clicks)
		}
	})
}

func TestANodeErasesTheClicksThatItKeptThroughASpacesDeletion(t *testing.T) {
	onPostgres(t, func(t *testing.T, database string) {
		warehouse := servers.NewWarehouse(t)
		network := servers.NewProxy(t, warehouse)
		one := apitest.Start(t, database, apitest.WithWarehouse(warehouse))
		away := apitest.Start(t, database, apitest.WithWarehouse(network.URL))
		acme := one.Register(t, `{"handle": "acme"}`)
		one.Create(t, `{"url": "https://example.com/", "code": "sale", "space": "acme"}`)
		one.Create(t, `{"url": "https://example.com/", "code": "kept"}`)
		network.Cut()
		away.Visit(t, "/sale").Has(t, http.StatusFound)
		away.Visit(t, "/kept").Has(t, http.StatusFound)
		away.Stop()
		one.Call(t, "DELETE "+acme.Path(), "").Has(t, http.StatusNoContent)
		one.Stop()

		network.Restore()
		away.Restart(func(s *config.Settings) { s.Roles = config.Roles{Redirect: true} })
		clicks, err := sql.Open("clickhouse", warehouse)
		check(t, err)
		defer clicks.Close()
		testkit.Until(t, "only the other space's click is left", func() bool {
			var all, deleted uint64
			check(t, clicks.QueryRow(fmt.Sprintf("SELECT count(), countIf(space_id = %d) FROM clicks", acme.ID)).Scan(&all, &deleted))
			return all == 1 && deleted == 0
		})
	})
}
