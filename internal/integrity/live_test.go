package integrity_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// work makes and undoes one of everything that a check looks at.
func work(t *testing.T, s *apitest.Server, name string) {
	owner := succeed(t, s, "POST /accounts", apitest.JSON(`{"username": %s}`, name))
	succeed(t, s, "POST /spaces", apitest.JSON(`{"handle": %s}`, name))
	succeed(t, s, fmt.Sprintf("PUT /spaces/@%s/members/%d", name, owner), `{"role": "owner"}`)
	nick := succeed(t, s, "POST /names/nicks", apitest.JSON(`{"name": %s}`, name))
	succeed(t, s, fmt.Sprint("PATCH /names/nicks?id=", nick), apitest.JSON(`{"name": %s}`, name+"x"))
	for _, space := range []string{name, "main"} {
		code := name + "-" + space
		succeed(t, s, "POST /links", apitest.JSON(`{"url": "https://example.com/", "code": %s, "space": %s, "tags": ["a"]}`, code, space))
		s.Visit(t, "/"+code).Has(t, http.StatusFound)
		s.Visit(t, "/busy").Has(t, http.StatusFound)
		succeed(t, s, "PATCH /links/"+code, apitest.JSON(`{"code": %s, "url": "https://example.org/", "tags": ["b"], "expires_at": null}`, code+"x"))
		succeed(t, s, "DELETE /links/"+code, "")
		succeed(t, s, "POST /links", apitest.JSON(`{"url": "https://example.net/", "code": %s, "space": %s}`, code, space))
	}
	succeed(t, s, "PATCH /spaces/@"+name, apitest.JSON(`{"handle": %s, "flags": ["banned"]}`, name+"x"))
	succeed(t, s, fmt.Sprint("DELETE /names/nicks?id=", nick), "")
	succeed(t, s, fmt.Sprint("DELETE /accounts/", owner), "")
	if nick%4 == 0 {
		succeed(t, s, "DELETE /spaces/@"+name+"x", "")
		succeed(t, s, "DELETE /links/busy/clicks", "")
	}
}

// checkUnderLoad checks the first node again and again, while each works through some rounds.
func checkUnderLoad(t *testing.T, rounds int, nodes ...*apitest.Server) {
	succeed(t, nodes[0], "PATCH /spaces/1/quotas", `{"links": 10000}`)
	nodes[0].Create(t, `{"url": "https://example.com/", "code": "busy"}`)
	var workers sync.WaitGroup
	defer workers.Wait()
	for i, s := range nodes {
		workers.Go(func() {
			for round := 0; round < rounds && !t.Failed(); round++ {
				work(t, s, fmt.Sprintf("w%d-%d", i, round))
			}
		})
	}
	done := make(chan struct{})
	go func() {
		workers.Wait()
		close(done)
	}()
	for last := false; !last; {
		select {
		case <-done:
			last = true
		default:
		}
		finds(t, check(t, nodes[0]))
	}
}

func TestNothingIsFoundUnderLoad(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	servers.EachIfAsked(t, func(t *testing.T, address string) {
		if address == "" {
			s := apitest.Start(t, "")
			checkUnderLoad(t, 8, s, s)
			return
		}
		cluster := apitest.WithWarehouse(servers.NewWarehouse(t))
		checkUnderLoad(t, 4, apitest.Start(t, address, cluster), apitest.Start(t, address, cluster))
	})
}

func TestReplicas(t *testing.T) {
	t.Parallel()
	start := func(t *testing.T, topology servers.Topology) (*apitest.Server, *servers.Server, string) {
		pair := servers.Replicate(t, topology)
		urls, err := pair.NewDatabase()
		must(t, err)
		return apitest.Start(t, urls[0], func(s *config.Settings) { s.DatabaseReplicas = urls[1] }), pair[1], urls[1]
	}
	t.Run("a standby that falls behind", func(t *testing.T) {
		t.Parallel()
		s, standby, _ := start(t, servers.PostgresStandby)
		checkUnderLoad(t, 2, s, s)
		must(t, standby.PauseReplay())
		finds(t, check(t, s), "damaged replica_behind replica 127.0.0.1:")
	})
	t.Run("a replica that was written to", func(t *testing.T) {
		t.Parallel()
		s, _, address := start(t, servers.MariaDBReplica)
		var bodies []string
		for i := range 600 {
			bodies = append(bodies, fmt.Sprintf(`{"url": "https://example.com/%d"}`, i))
		}
		s.Bulk(t, bodies...)
		finds(t, check(t, s))
		records(t, s, address).run("UPDATE links SET url = 'https://example.org/' WHERE id = 513", "DELETE FROM links WHERE id = 7",
			"INSERT INTO link_limits VALUES (9, 1)")
		report := check(t, s)
		for i := range report.Findings {
			report.Findings[i].Subject = ""
		}
		finds(t, report, as("damaged replica_differs : it", []string{
			"has other values in the row links (id=513)", "lacks the row links (id=7)", "alone has the row link_limits (link_id=9)",
		})...)
	})
}

func TestRegions(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	network := servers.NewNetwork(t, 2)
	first := apitest.Start(t, "")
	first.Create(t, `{"url": "https://example.com/", "code": "early"}`)
	visit(t, first, "early")
	first.Restart(apitest.InRegion(network, 1))
	second := apitest.Start(t, "", apitest.InRegion(network, 2))
	second.Create(t, `{"url": "https://example.com/", "code": "busy"}`)
	work(t, second, "there")
	second.Create(t, `{"url": "https://example.com/", "code": "late", "tags": ["a"]}`)
	testkit.Until(t, "the link has arrived", func() bool { return first.Call(t, "GET /links/late", "").Status == http.StatusOK })
	finds(t, check(t, second, "--lower-counters"), `noted counter_high link 1 "early"`)

	db := records(t, first, "")
	db.run("DELETE FROM link_tags", "DELETE FROM codes WHERE code = 'late'", "DELETE FROM name_ids WHERE folded = 'main'")
	kept := db.dump("(SELECT body FROM region_records WHERE kind IN ('code', 'name')) r")
	finds(t, check(t, first), "repaired index_missing link ", "damaged code_missing link ", `repaired name_id_missing handle "main"`)
	same(t, kept, db.dump("(SELECT body FROM region_records WHERE kind IN ('code', 'name')) r"))
	testkit.Until(t, "the regions agree", func() bool {
		status, _, _ := jaunt(t, "check", "--regions", "--data", first.Data)
		return status == 0
	})
	finds(t, check(t, first))
}
