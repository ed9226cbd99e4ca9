package test

import (
	"net/http"
	"testing"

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
