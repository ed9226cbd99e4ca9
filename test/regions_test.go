package test

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func inRegion(network *servers.Network, number int, more ...string) process.Options {
	return process.Options{Key: "the-administrators-key-for-tests", Args: append([]string{
		"--region", fmt.Sprint(number), "--nats", network.Own(number), "--region-nats", strings.Join(network.Others(number), ","),
		"--region-key", "the-key-of-the-regions-in-tests", "--outbound-allow", "loopback", "--memory", "256MiB",
	}, more...)}
}

func ask[T any](t *testing.T, node *process.Server, method, path string, body map[string]any) T {
	t.Helper()
	request := process.Request{Method: method, Path: path}
	if body != nil {
		request.Body = body
	}
	answer, err := process.Call[T](node.Client, request)
	check(t, err)
	return answer
}

// acknowledged holds the links that any region has said it made.
type acknowledged struct {
	mu    sync.Mutex
	links []process.Link
}

// keepMaking goes on through the node's restarts, until stop is closed.
func (a *acknowledged) keepMaking(node *atomic.Pointer[process.Server], name int, stop <-chan struct{}) {
	for i := 0; i < 2000; i++ {
		select {
		case <-stop:
			return
		case <-time.After(20 * time.Millisecond):
		}
		if made, err := node.Load().Create("", process.Draft{URL: fmt.Sprintf("https://example.com/%d/%d", name, i)}); err == nil {
			a.mu.Lock()
			a.links = append(a.links, made)
			a.mu.Unlock()
		}
	}
}

func checkRegions(t *testing.T, node *process.Server, flags ...string) (string, error) {
	t.Helper()
	cmd, err := process.Command(append([]string{"check", "--regions"}, flags...)...)
	check(t, err)
	cmd.Env = append(os.Environ(), "JAUNT_URL="+node.URL, "JAUNT_KEY="+node.Key)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// Region 2 has two nodes on a database server, and the others one process each.
func TestRegionsThatWereCutApartConverge(t *testing.T) {
	testkit.Slow(t)
	servers.EachShared(t, func(t *testing.T, database string) {
		t.Parallel()
		network := servers.NewNetwork(t, 3)
		const one, two, alsoTwo, three = 0, 1, 2, 3
		var nodes [4]atomic.Pointer[process.Server]
		node := func(i int) *process.Server { return nodes[i].Load() }
		nodes[one].Store(start(t, inRegion(network, 1)))
		var told atomic.Int64
		receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), `"wanted":"sale"`) {
				told.Add(1)
			}
		}))
		defer receiver.Close()
		ask[struct{}](t, node(one), http.MethodPost, "/webhooks", map[string]any{"url": receiver.URL, "events": []string{"conflict.*"}})

		var made acknowledged
		var writers sync.WaitGroup
		stop := make(chan struct{})
		stopWriters := sync.OnceFunc(func() { close(stop); writers.Wait() })
		defer stopWriters()
		for i, o := range []process.Options{{}, inRegion(network, 2, "--database", database), inRegion(network, 2, "--database", database), inRegion(network, 3)} {
			if i != one {
				nodes[i].Store(start(t, o))
			}
			writers.Go(func() { made.keepMaking(&nodes[i], i, stop) })
		}

		network.Isolate(2, (*servers.Proxy).Hang)
		var codes []client.Link
		var spaces []client.Space
		for _, i := range []int{three, alsoTwo} {
			codes = append(codes, ask[client.Link](t, node(i), http.MethodPost, "/links", map[string]any{"url": fmt.Sprint("https://example.com/sale/", i), "code": "sale"}))
			spaces = append(spaces, ask[client.Space](t, node(i), http.MethodPost, "/spaces", map[string]any{"handle": "acme", "name": fmt.Sprint("of ", i)}))
			check(t, node(i).CheckRedirect("sale", codes[len(codes)-1].URL))
		}
		for _, i := range []int{alsoTwo, three} {
			node(i).Kill()
			nodes[i].Store(start(t, node(i).Options))
		}
		for _, i := range []int{three, alsoTwo} {
			if !ask[client.Link](t, node(i), http.MethodGet, "/links/sale", nil).Provisional || !ask[client.Space](t, node(i), http.MethodGet, "/spaces/@acme", nil).Provisional {
				t.Errorf("node %d does not show its code and handle as provisional", i)
			}
		}
		network.Heal()

		var conflicts []client.Conflict
		for i := range nodes {
			eventually(t, "both conflicts to be known, and the names to settle", func() (bool, error) {
				conflicts = ask[struct{ Items []client.Conflict }](t, node(i), http.MethodGet, "/conflicts", nil).Items
				l, err := process.Call[client.Link](node(i).Client, process.Request{Method: http.MethodGet, Path: "/links/sale"})
				return len(conflicts) == 2 && err == nil && !l.Provisional && !ask[client.Space](t, node(i), http.MethodGet, "/spaces/@acme", nil).Provisional, nil
			})
		}
		stopWriters()
		given := map[client.ConflictKind]string{conflicts[0].Kind: conflicts[0].Given, conflicts[1].Kind: conflicts[1].Given}
		for i := range nodes {
			eventually(t, "the backlog to clear", func() (bool, error) {
				others := ask[client.Regions](t, node(i), http.MethodGet, "/regions", nil).Items
				return !slices.ContainsFunc(others, func(r client.Region) bool { return r.Backlog > 0 }), nil
			})
		}
		if output, err := checkRegions(t, node(one), "--dry-run"); err != nil {
			t.Fatalf("the regions differ: %v: %s", err, output)
		}
		made.links = append(made.links,
			process.Link{ID: codes[0].ID, Code: "sale", URL: codes[0].URL}, process.Link{ID: codes[1].ID, Code: given[client.ConflictCode], URL: codes[1].URL})
		for i := range nodes {
			wantHolders(t, node(i), made.links, map[string]client.Space{"acme": spaces[0], given[client.ConflictHandle]: spaces[1]})
		}
		eventually(t, "the loser's webhook", func() (bool, error) { return told.Load() > 0, nil })
		t.Logf("%d links were acknowledged, and the webhook was called %d times", len(made.links), told.Load())

		check(t, node(three).Stop())
		damage(t, node(three), made.links[0].ID, made.links[1].ID)
		nodes[three].Store(start(t, node(three).Options))
		if output, err := checkRegions(t, node(two), "--dry-run"); err == nil {
			t.Errorf("the check overlooked the damage: %s", output)
		}
		if output, err := checkRegions(t, node(two)); err != nil {
			t.Errorf("the check did not repair the damage: %v: %s", err, output)
		}
		wantHolders(t, node(three), made.links, nil)
	})
}

// wantHolders reads a node's own list first, since a visit would fetch a missing link from another region.
func wantHolders(t *testing.T, node *process.Server, links []process.Link, spaces map[string]client.Space) {
	t.Helper()
	listed, err := node.Links()
	check(t, err)
	for _, want := range links {
		if !slices.ContainsFunc(listed, func(l process.Link) bool { return l.ID == want.ID && l.Code == want.Code && l.URL == want.URL }) {
			t.Fatalf("%s lacks %+v", node.URL, want)
		}
		eventually(t, "a redirect of /"+want.Code, func() (bool, error) { return node.CheckRedirect(want.Code, want.URL) == nil, nil })
	}
	for handle, want := range spaces {
		if got := ask[client.Space](t, node, http.MethodGet, "/spaces/@"+handle, nil); got.ID != want.ID || got.Name != want.Name {
			t.Errorf("at %s, @%s is %+v, want %+v", node.URL, handle, got, want)
		}
	}
}

// damage alters one link's row, and removes every trace of another.
func damage(t *testing.T, node *process.Server, altered, removed int64) {
	t.Helper()
	db, err := sql.Open("sqlite3", filepath.Join(node.Data, "jaunt.db"))
	check(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), fmt.Sprintf(`UPDATE links SET url = 'https://example.com/wrong' WHERE id = %d;
		DELETE FROM links WHERE id = %[2]d; DELETE FROM region_records WHERE kind = 'link' AND record_key = '%[2]d';
		DELETE FROM link_digests WHERE link_id = %[2]d; DELETE FROM link_marks WHERE link_id = %[2]d; DELETE FROM link_ranks WHERE link_id = %[2]d`,
		altered, removed))
	check(t, err)
}
