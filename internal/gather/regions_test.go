package gather_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

const destination = "https://example.com/"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// share makes a link in the first region, and waits for it in all.
func share(t *testing.T, code string, regions ...*apitest.Server) {
	t.Helper()
	regions[0].Create(t, `{"url": %s, "code": %s}`, destination, code)
	for _, r := range regions {
		testkit.Until(t, "the link has come", func() bool { return r.Call(t, "GET /links/"+code, "").Status == http.StatusOK })
	}
}

func visit(t *testing.T, r *apitest.Server, code string, times int) {
	t.Helper()
	for range times {
		r.Visit(t, "/"+code, "Referer: https://example.org/"+strings.Repeat(rand.Text(), 2)+rand.Text()).LeadsTo(t, destination)
	}
	r.AwaitClicks(t)
}

// await waits until the link's counter and its statistics both show so many clicks.
func await(t *testing.T, code string, clicks int64, regions ...*apitest.Server) {
	t.Helper()
	for _, r := range regions {
		awaitEach(t, r, code, clicks, clicks)
	}
}

func awaitEach(t *testing.T, r *apitest.Server, code string, counted, stored int64) {
	t.Helper()
	var got [2]int64
	defer func() {
		if t.Failed() {
			t.Logf("%s has counted and stored %v; %+v", r.URL, got, r.Gathering())
		}
	}()
	testkit.Until(t, fmt.Sprintf("%d clicks are counted and %d stored", counted, stored), func() bool {
		got = [2]int64{r.Get(t, code).Clicks, r.Stats(t, "code="+code).Clicks}
		return got == [2]int64{counted, stored}
	})
}

// clickStream is region 1's, on its server.
func clickStream(t *testing.T, url string) (jetstream.JetStream, jetstream.Stream) {
	t.Helper()
	conn, err := nats.Connect(url)
	must(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	must(t, err)
	var stream jetstream.Stream
	for name := range js.StreamNames(t.Context()).Name() {
		if strings.HasSuffix(name, "_R1_CLICKS") {
			stream, err = js.Stream(t.Context(), name)
			must(t, err)
		}
	}
	if stream == nil {
		t.Fatal("region 1 has no stream of clicks")
	}
	return js, stream
}

// eachLayout runs the test on three regions. A letter names each one's ClickHouse, and a hyphen stands for DuckDB.
func eachLayout(t *testing.T, test func(*testing.T, []*apitest.Server, *servers.Network)) {
	for name, layout := range map[string]string{"duckdb": "---", "one clickhouse": "aaa", "two clickhouses": "abb"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			network, warehouses := servers.NewNetwork(t, len(layout)), map[rune]string{'-': ""}
			var regions []*apitest.Server
			for i, letter := range layout {
				if _, made := warehouses[letter]; !made {
					warehouses[letter] = servers.NewWarehouse(t)
				}
				regions = append(regions, apitest.Start(t, "", apitest.InRegion(network, i+1), apitest.WithWarehouse(warehouses[letter])))
			}
			test(t, regions, network)
		})
	}
}

func TestTotalsAgreeAfterAPartitionARestartAndAnErasure(t *testing.T) {
	t.Parallel()
	eachLayout(t, func(t *testing.T, regions []*apitest.Server, network *servers.Network) {
		share(t, "spring", regions...)
		share(t, "erased", regions...)
		for i, r := range regions {
			visit(t, r, "spring", i+1)
			visit(t, r, "erased", 2)
		}
		await(t, "spring", 6, regions...)
		await(t, "erased", 6, regions...)

		network.Isolate(3, (*servers.Proxy).Cut)
		visit(t, regions[0], "spring", 10)
		visit(t, regions[2], "spring", 20)
		visit(t, regions[2], "erased", 4)
		regions[0].Call(t, "DELETE /links/erased/clicks", "").Has(t, http.StatusNoContent)
		visit(t, regions[2], "erased", 1)
		visit(t, regions[0], "erased", 2)
		regions[1].Stop()
		visit(t, regions[0], "spring", 100)
		regions[0].Restart()
		repeatStream(t, network.Own(1))
		regions[1].Restart()
		if cutOff := regions[2].Get(t, "spring").Clicks; cutOff != 26 {
			t.Errorf("the region that is cut off counts %d clicks; want 26", cutOff)
		}
		network.Heal()

		await(t, "spring", 136, regions...)
		await(t, "erased", 3, regions...)
		for _, r := range regions {
			visit(t, r, "spring", 1)
		}
		await(t, "spring", 139, regions...)
		// On ClickHouse an erasure sets the counter once more before it ends.
		for _, r := range regions {
			testkit.Until(t, "the erasure has ended", func() bool {
				_, pending, err := r.Statistics().Warehouse.Erasures(t.Context())
				must(t, err)
				time.Sleep(100 * time.Millisecond)
				return !pending
			})
		}
		await(t, "erased", 3, regions...)
		for _, r := range regions {
			if got := r.Stats(t, "code=spring"); got.Visitors != 1 || got.Addresses != 1 || r.Gathering().Skipped != 0 {
				t.Errorf("one visitor shows as %+v; %+v", got, r.Gathering())
			}
		}
	})
}

func TestOnlyOneRegionGathers(t *testing.T) {
	t.Parallel()
	network := servers.NewNetwork(t, 2, "max_payload: 16384")
	central := apitest.Start(t, "", apitest.InRegion(network, 1))
	edge := apitest.Start(t, "", apitest.InRegion(network, 2), func(s *config.Settings) { s.OwnClicksOnly = true })
	share(t, "spring", central, edge)
	visit(t, central, "spring", 5)
	// These wait in the journal, and then make a batch that no message holds.
	network.NATS[1].Crash()
	visit(t, edge, "spring", 600)
	must(t, network.NATS[1].Resume())
	await(t, "spring", 605, central)
	await(t, "spring", 600, edge)
	if got := central.Gathering(); got.Gathered != 600 || got.Skipped != 0 || !got.Running {
		t.Errorf("the status is %+v", got)
	}

	central.Call(t, "DELETE /links/spring/clicks", "").Has(t, http.StatusNoContent)
	await(t, "spring", 0, central, edge)
}

func TestWhatLeftTheStreamIsCountedAndANewStreamIsReadFromItsStart(t *testing.T) {
	t.Parallel()
	regions, network := apitest.StartRegions(t, 2)
	share(t, "spring", regions...)
	visit(t, regions[0], "spring", 2)
	await(t, "spring", 2, regions...)
	js, stream := clickStream(t, network.Own(1))

	regions[1].Stop()
	visit(t, regions[0], "spring", 7)
	regions[0].Restart()
	must(t, stream.Purge(t.Context()))
	visit(t, regions[0], "spring", 1)
	regions[1].Restart()
	await(t, "spring", 3, regions[1])
	testkit.Until(t, "the loss is counted", func() bool { return regions[1].Gathering().Skipped == 7 })

	regions[1].Stop()
	old, err := stream.Info(t.Context())
	must(t, err)
	must(t, js.DeleteStream(t.Context(), old.Config.Name))
	regions[0].Restart()
	more := int(old.State.LastSeq) + 2
	for range more {
		visit(t, regions[0], "spring", 1)
	}
	regions[1].Restart()
	await(t, "spring", int64(3+more), regions[1])
}

func TestALaterRegionInheritsTheTotals(t *testing.T) {
	t.Parallel()
	servers.EachIfAsked(t, func(t *testing.T, database string) {
		network := servers.NewNetwork(t, 2)
		first := apitest.Start(t, database, func(s *config.Settings) { s.NATS = network.Own(1) })
		share(t, "spring", first)
		visit(t, first, "spring", 30)
		first.Restart(apitest.InRegion(network, 1))
		share(t, "erased", first)
		visit(t, first, "erased", 9)
		first.Call(t, "DELETE /links/erased/clicks", "").Has(t, http.StatusNoContent)
		visit(t, first, "erased", 2)
		visit(t, first, "spring", 4)
		first.Restart()
		visit(t, first, "spring", 1)

		second := apitest.Start(t, "", apitest.InRegion(network, 2))
		visit(t, second, "spring", 2)
		awaitEach(t, second, "spring", 37, 7)
		await(t, "spring", 37, first)
		await(t, "erased", 2, first, second)
	})
}

func TestNodesWithADuckDBEachAllHaveEveryClick(t *testing.T) {
	t.Parallel()
	network, database := servers.NewNetwork(t, 2), servers.PostgresDatabase(t)
	nodes := []*apitest.Server{
		apitest.Start(t, database, apitest.InRegion(network, 1)), apitest.Start(t, database, apitest.InRegion(network, 1)),
		apitest.Start(t, "", apitest.InRegion(network, 2)),
	}
	share(t, "spring", nodes...)
	for i, node := range nodes {
		visit(t, node, "spring", 1<<i)
	}
	// A stop saves the counts that a node holds in memory.
	nodes[0].Restart()
	nodes[1].Restart()
	await(t, "spring", 7, nodes...)
	nodes[2].Call(t, "DELETE /links/spring/clicks", "").Has(t, http.StatusNoContent)
	await(t, "spring", 0, nodes...)
	visit(t, nodes[2], "spring", 2)
	await(t, "spring", 2, nodes...)
}

func TestClicksOfADeletedSpaceDoNotStay(t *testing.T) {
	t.Parallel()
	regions, network := apitest.StartRegions(t, 2)
	share(t, "spring", regions...)
	space := regions[0].Register(t, `{"handle": "acme"}`)
	regions[0].Create(t, fmt.Sprintf(`{"url": %%s, "code": "gone", "space": %d}`, space.ID), destination)
	share(t, "later", regions...)
	stored := func(r *apitest.Server) int64 {
		report, err := r.Statistics().Warehouse.Report(t.Context(), click.Filter{SpaceID: space.ID}, click.Grouping{})
		must(t, err)
		return report.Clicks
	}
	visit(t, regions[1], "gone", 2)
	testkit.Until(t, "the clicks have come", func() bool { return stored(regions[0]) == 2 })

	network.Isolate(2, (*servers.Proxy).Hang)
	regions[0].Call(t, "DELETE "+space.Path(), "").Has(t, http.StatusNoContent)
	testkit.Until(t, "they are erased", func() bool { return stored(regions[0]) == 0 })
	visit(t, regions[1], "gone", 3)
	visit(t, regions[1], "spring", 1)
	network.Heal()
	await(t, "spring", 1, regions...)
	if late := stored(regions[0]); late != 0 {
		t.Errorf("%d clicks came after the space was erased", late)
	}
}

func TestALiveStreamShowsAClickOnceWhenRegionsShareNATS(t *testing.T) {
	t.Parallel()
	shared := servers.OwnNATS(t)
	start := func(number region.ID) *apitest.Server {
		return apitest.Start(t, "", func(s *config.Settings) { s.Region, s.NATS = number, shared.URL })
	}
	first, second := start(1), start(2)
	share(t, "spring", first, second)
	watcher, err := second.Statistics().Pipeline.Watch(click.Filter{SpaceID: second.Get(t, "spring").Space}, click.Everyone)
	must(t, err)
	defer watcher.Close()
	visit(t, first, "spring", 3)
	testkit.Until(t, "the clicks are gathered", func() bool { return second.Gathering().Gathered == 3 })
	if shown, _ := watcher.Take(); len(shown) != 3 {
		t.Errorf("3 clicks were shown as %d", len(shown))
	}
}

// repeatStream publishes all of region 1's messages once more.
func repeatStream(t *testing.T, url string) {
	t.Helper()
	js, stream := clickStream(t, url)
	for number := range stream.CachedInfo().State.LastSeq {
		message, err := stream.GetMsg(t.Context(), number+1)
		must(t, err)
		_, err = js.Publish(t.Context(), message.Subject, message.Data)
		must(t, err)
	}
}
