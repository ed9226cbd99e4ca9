package exchange_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/server"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestAnInstallationBecomesRegion1AndAnotherJoins(t *testing.T) {
	servers.EachIfAsked(t, func(t *testing.T, database string) {
		t.Parallel()
		network, first := servers.NewNetwork(t, 2), apitest.Start(t, database)
		drafts := make([]string, 700)
		for i := range drafts {
			drafts[i] = fmt.Sprintf(`{"url": "https://example.com/%d", "tags": ["t"]}`, i)
		}
		first.Bulk(t, drafts...)
		first.Create(t, `{"url": "https://example.com/hashed", "scheme": "hash"}`)
		space := first.Register(t, `{"handle": "Acme", "attributes": {"plan": 1}}`)
		key := first.MakeKey(t, `{"name": "reader", "space": "acme", "role": "viewer"}`)
		first.Call(t, "POST /sequences", `{"name": "orders", "start": 900}`).Has(t, http.StatusCreated)
		given := map[int64]bool{}
		draw := func(s *apitest.Server) {
			for _, id := range apitest.Decode[struct{ IDs []int64 }](t, s.Call(t, "POST /sequences/orders/next?count=2500", ""), http.StatusOK).IDs {
				if given[id] || id > 100_000 {
					t.Fatalf("the ID %d was given twice, or is not short", id)
				}
				given[id] = true
			}
		}
		draw(first)
		before := first.List(t, "")

		first.Restart(apitest.InRegion(network, 1))
		second := apitest.Start(t, "", apitest.InRegion(network, 2))
		for _, s := range []*apitest.Server{first, second} {
			after := s.List(t, "")
			if len(after) != len(before) {
				t.Fatalf("a region has %d links, want %d", len(after), len(before))
			}
			for i, l := range after {
				if l.ID != before[i].ID || l.Code != before[i].Code || l.URL != before[i].URL {
					t.Fatalf("a region has %+v, want %+v", l, before[i])
				}
			}
			s.Visit(t, "/"+before[1].Code).LeadsTo(t, before[1].URL)
			s.As(key.Secret).Call(t, "GET "+space.Path(), "").Shows(t, http.StatusOK, `"handle":"Acme"`, `{"plan":1}`)
			draw(s)
			draw(s)
		}
		second.Call(t, "POST /links", `{"url": "https://example.com/hashed", "scheme": "hash"}`).Shows(t, http.StatusOK, before[0].Code)
		first.Call(t, fmt.Sprint("DELETE /keys/", key.ID), "").Has(t, http.StatusNoContent)
		await(t, second.As(key.Secret), space.Path(), http.StatusUnauthorized, "")
	})
}

func TestRegionsNeedNotNameEachOthersServers(t *testing.T) {
	for name, second := range map[string]func(*servers.Network, *config.Settings){
		"one server for both":         func(n *servers.Network, s *config.Settings) { s.NATS, s.RegionNATS = n.Own(1), nil },
		"only the newcomer knows two": func(*servers.Network, *config.Settings) {},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			network := servers.NewNetwork(t, 2)
			one := apitest.Start(t, "", apitest.InRegion(network, 1), func(s *config.Settings) { s.RegionNATS = nil })
			two := apitest.Start(t, "", apitest.InRegion(network, 2), func(s *config.Settings) { second(network, s) })
			one.Create(t, `{"url": "https://example.com/1", "code": "one"}`)
			two.Create(t, `{"url": "https://example.com/2", "code": "two"}`)
			await(t, one, "/links/two", http.StatusOK, "example.com/2")
			await(t, two, "/links/one", http.StatusOK, "example.com/1")
		})
	}
}

func TestStartsThatWouldMixRegionsUpAreRefused(t *testing.T) {
	t.Parallel()
	network := servers.NewNetwork(t, 3)
	first := apitest.Start(t, "", apitest.InRegion(network, 1))
	second := apitest.Start(t, "", apitest.InRegion(network, 2))
	alone := apitest.Start(t, "")
	second.Stop()
	alone.Stop()
	in := func(folder string) func(*config.Settings) { return func(s *config.Settings) { s.Data = folder } }

	wantRefusedStart(t, "region 2 has joined with another database", apitest.InRegion(network, 2))
	wantRefusedStart(t, "start with --region 2", in(second.Data))
	wantRefusedStart(t, "start with --region 2", in(second.Data), apitest.InRegion(network, 3))
	wantRefusedStart(t, "must join with an empty database", in(alone.Data), apitest.InRegion(network, 3))
	wantRefusedStart(t, "admin-key is not the installation's", apitest.InRegion(network, 3), func(s *config.Settings) {
		s.AdminKey = "another-key-of-an-administrator"
	})
	first.Call(t, "GET /status", "").Has(t, http.StatusOK)

	wantRefusedStart(t, "regions of another installation", apitest.InRegion(network, 1))
	wantRefusedStart(t, "regions of another installation", in(alone.Data), apitest.InRegion(network, 1))
	alone.Restart(apitest.InRegion(network, 1), func(s *config.Settings) { s.RegionKey = "the-key-of-another-installation" })
	alone.Restart(apitest.InRegion(network, 1), func(s *config.Settings) { s.NATS, s.RegionNATS = network.Own(3), nil })
	wantRefusedStart(t, "several installations", apitest.InRegion(network, 2), func(s *config.Settings) { s.Region = 4 })
}

func TestARestoredRegionIsRefused(t *testing.T) {
	t.Parallel()
	regions, network := apitest.StartRegions(t, 2)
	backup := t.TempDir()
	regions[1].Stop()
	if err := os.CopyFS(backup, os.DirFS(regions[1].Data)); err != nil {
		t.Fatal(err)
	}
	regions[1].Restart()
	regions[1].Create(t, `{"url": "https://example.com/", "code": "later"}`)
	await(t, regions[1], "/links/later", http.StatusOK, `"provisional":false`)
	regions[1].Stop()
	for range 2 {
		wantRefusedStart(t, "as after a restore", apitest.InRegion(network, 2), func(s *config.Settings) { s.Data = backup })
	}
	regions[1].Restart()
}

type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	select {
	case l <- string(line):
	default:
	}
	return len(line), nil
}

func TestARegionWithoutTheKeyWaitsAndIsNotReady(t *testing.T) {
	t.Parallel()
	network := servers.NewNetwork(t, 2)
	apitest.Start(t, "", apitest.InRegion(network, 1))
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	socket.Close()
	settings := settingsOf(t, apitest.InRegion(network, 2), func(s *config.Settings) { s.RegionKey, s.Listen = "", socket.Addr().String() })
	ctx, stop := context.WithCancel(t.Context())
	lines, ended := make(logLines, 64), make(chan error)
	go func() {
		_, err := server.Start(ctx, settings, slog.New(slog.NewTextHandler(lines, nil)))
		ended <- err
	}()
	testkit.Until(t, "the log names the cause", func() bool { return len(lines) > 0 && strings.Contains(<-lines, "another --region-key") })
	for path, want := range map[string]int{"/-/healthy": http.StatusOK, "/-/ready": http.StatusServiceUnavailable, "/code": http.StatusServiceUnavailable} {
		answer, err := http.Get("http://" + settings.Listen + path)
		if err != nil {
			t.Fatal(err)
		}
		if answer.Body.Close(); answer.StatusCode != want {
			t.Errorf("%s gave %d, want %d", path, answer.StatusCode, want)
		}
	}
	if stop(); <-ended == nil {
		t.Error("the region joined")
	}
}
