package test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func wantEditToSpread(t *testing.T, from, to *process.Server) process.Link {
	t.Helper()
	link := create(t, from, "https://example.com/before")
	location := func() (string, error) {
		// A HEAD is no click.
		answer, err := to.Visit(http.MethodHead, link.Code, nil)
		return answer.Header.Get("Location"), err
	}
	if got, err := location(); err != nil || got != link.URL {
		t.Fatalf("a new link leads to %q: %v", got, err)
	}
	link, err := from.Edit(link.Code, "https://example.com/after")
	check(t, err)
	eventually(t, "the edit", func() (bool, error) {
		got, err := location()
		return got == link.URL, err
	})
	return link
}

func TestNATSOutagesLoseNothing(t *testing.T) {
	t.Parallel()
	broker, database := servers.OwnNATS(t), servers.PostgresDatabase(t)
	broker.Crash()
	nodes := [...]*process.Server{natsNode(t, broker.URL, database), natsNode(t, broker.URL, database)}
	awaitNATS(t, nodes[0], "the outage to show", func(s client.NATSStatus) bool { return !s.Connected && s.Error != "" })
	poster := wantEditToSpread(t, nodes[0], nodes[1])

	var links []process.Link
	var enough atomic.Bool
	var load sync.WaitGroup
	load.Go(func() {
		for i := int64(0); !enough.Load() && i < 5000; i++ {
			node := nodes[i%2]
			link, err := node.Create("", process.Draft{URL: "https://example.com/load"})
			if err == nil {
				err = click(node.Client, poster, i)
			}
			if err != nil {
				t.Error(err)
				return
			}
			links = append(links, link)
			time.Sleep(25 * time.Millisecond)
		}
	})
	finish := func() {
		enough.Store(true)
		load.Wait()
	}
	defer finish()

	check(t, broker.Resume())
	for _, node := range nodes {
		awaitNATS(t, node, "the first clicks", func(s client.NATSStatus) bool { return s.ClicksPublished > 0 && s.ChangesPublished > 0 })
	}
	sub := subscribe(t, broker, nodes[0])
	tuned := sub.stream(t, "CLICKS").CachedInfo().Config
	if tuned.MaxAge <= 0 || tuned.MaxBytes <= 0 {
		t.Errorf("the stream is not bounded: %+v", tuned)
	}
	tuned.MaxAge = 5 * time.Hour
	_, err := sub.js.UpdateStream(t.Context(), tuned)
	check(t, err)

	broker.Crash()
	for _, node := range nodes {
		awaitNATS(t, node, "a backlog", func(s client.NATSStatus) bool { return !s.Connected && s.BacklogBytes > 0 && s.ChangesWaiting > 0 })
	}
	check(t, broker.Resume())
	sub = subscribe(t, broker, nodes[0])
	finish()

	sub.changesOf(t, "link.created", links...)
	sub.wantClicks(t, poster, int64(len(links)))
	edit := sub.changesOf(t, "link.edited", poster)[poster.ID]
	if !slices.Equal(edit.Fields, []string{"url"}) || edit.Space == 0 || edit.Actor == 0 || edit.At.Before(nodes[0].Started) {
		t.Errorf("the edit is published as %+v", edit)
	}
	if age := sub.stream(t, "CLICKS").CachedInfo().Config.MaxAge; age != tuned.MaxAge {
		t.Errorf("the operator's limit became %v", age)
	}
}

func TestNATSGetsWhatAKilledNodeLeft(t *testing.T) {
	t.Parallel()
	broker, database := servers.OwnNATS(t), servers.PostgresDatabase(t)
	network := servers.NewProxy(t, broker.URL)
	network.Cut()
	survivor, killed := natsNode(t, broker.URL, database), natsNode(t, network.URL, database)
	sub := subscribe(t, broker, survivor)
	links, err := killed.CreateAll("", slices.Repeat([]process.Draft{{URL: "https://example.com/last"}}, 300))
	check(t, err)
	clickTimes(t, killed, links[0], 0, 40)
	waitStored(t, killed)
	killed.Kill()
	sub.changesOf(t, "link.created", links...)

	// A clean stop saves the counters, after which only NATS needs the journal.
	check(t, start(t, killed.Options).Stop())
	network.Restore()
	again := start(t, killed.Options)
	sub.wantClicks(t, links[0], 40)

	// With the segments put back, only the saved position keeps their clicks from going out again.
	awaitNATS(t, again, "the position to move", func(s client.NATSStatus) bool { return s.ClicksPublished == 40 })
	kept := t.TempDir()
	check(t, os.CopyFS(kept, os.DirFS(filepath.Join(again.Data, "journal"))))
	check(t, again.Stop())
	segments, err := filepath.Glob(filepath.Join(kept, "*.v1"))
	check(t, err)
	for _, segment := range segments {
		content, err := os.ReadFile(segment)
		check(t, err)
		check(t, os.WriteFile(filepath.Join(again.Data, "journal", filepath.Base(segment)), content, 0o600))
	}
	again = start(t, again.Options)
	clickTimes(t, again, links[0], 40, 1)
	sub.wantClicks(t, links[0], 41)
	if s := awaitNATS(t, again, "no backlog", func(s client.NATSStatus) bool { return s.BacklogBytes == 0 }); s.ClicksPublished != 1 {
		t.Errorf("a restart and one click published %d", s.ClicksPublished)
	}
}

func TestNATSCannotFillTheJournal(t *testing.T) {
	t.Parallel()
	broker := servers.OwnNATS(t, "max_payload: 16384")
	broker.Crash()
	node := natsNode(t, broker.URL, "", "--journal-size", "1MiB")
	link := create(t, node, "https://example.com/poster")
	// Each round fills a fifth of the journal.
	const rounds, clicksOfRound, total = 7, 180, 7 * 180
	header := http.Header{"User-Agent": {browser}, "Referer": {"https://example.org/" + strings.Repeat("x", 1000)}}
	for round := range int64(rounds) {
		for i := range int64(clicksOfRound) {
			header.Set("X-Forwarded-For", fmt.Sprintf("198.18.%d.%d", round, i))
			_, err := node.Visit(http.MethodGet, link.Code, header)
			check(t, err)
		}
		if dropped := waitStored(t, node).Clicks.Dropped; dropped > 0 {
			t.Fatalf("round %d: the warehouse lost %d clicks", round, dropped)
		}
		awaitNATS(t, node, "room", func(s client.NATSStatus) bool { return s.BacklogBytes <= 512<<10 })
	}
	wantClicks(t, node, link.Code, total)

	check(t, broker.Resume())
	status := awaitNATS(t, node, "no backlog", func(s client.NATSStatus) bool { return s.BacklogBytes == 0 })
	if status.ClicksPublished < clicksOfRound || status.ClicksSkipped == 0 || status.ClicksPublished+status.ClicksSkipped != total {
		t.Errorf("of %d clicks: %+v", total, status)
	}
	subscribe(t, broker, node).wantClicks(t, link, status.ClicksPublished)
	if !strings.Contains(node.Output(), "will not be published") {
		t.Error("the skipped clicks were not logged")
	}
}

func TestNATSShowsAllNodesClicksLiveAndOnce(t *testing.T) {
	t.Parallel()
	broker, database := servers.OwnNATS(t), servers.PostgresDatabase(t)
	here, there := natsNode(t, broker.URL, database), natsNode(t, broker.URL, database)
	sub, link := subscribe(t, broker, here), create(t, here, "https://example.com/poster")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, here.URL+"/api/v1/clicks/live?seconds=120", nil)
	check(t, err)
	request.Header.Set("Authorization", "Bearer "+here.Key)
	response, err := http.DefaultTransport.RoundTrip(request)
	check(t, err)
	defer response.Body.Close()
	lines, seen := bufio.NewScanner(response.Body), map[string]bool{}
	watchUntil := func(visitors int) {
		t.Helper()
		for len(seen) < visitors {
			if !lines.Scan() {
				t.Fatalf("the stream ended after %d of %d clicks", len(seen), visitors)
			}
			if data, found := strings.CutPrefix(lines.Text(), "data: "); found {
				var c struct{ Visitor, Code, Browser string }
				check(t, json.Unmarshal([]byte(data), &c))
				if seen[c.Visitor] || c.Code != link.Code || c.Browser != "Firefox" {
					t.Fatalf("repeated or wrong: %s", data)
				}
				seen[c.Visitor] = true
			}
		}
	}
	// The round through this node's journal also gives its subscription the time to arrive.
	clickTimes(t, here, link, 0, 20)
	watchUntil(20)
	sub.wantClicks(t, link, 20)
	clickTimes(t, there, link, 20, 20)
	watchUntil(40)
	sub.wantClicks(t, link, 40)

	// Every message comes again, as when acknowledgements are lost.
	conn, last := sub.js.Conn(), sub.stream(t, "CLICKS").CachedInfo().State.LastSeq
	sub.readUntil(t, "CLICKS", func(m *jetstream.RawStreamMsg) bool {
		if strings.Contains(string(m.Data), "198.18.") {
			t.Errorf("an address is published: %s", m.Data)
		}
		check(t, conn.Publish(m.Subject, m.Data))
		return m.Sequence == last
	})
	check(t, conn.FlushTimeout(time.Minute))
	clickTimes(t, there, link, 40, 1)
	watchUntil(41)
}

func TestNATSKeepsInstallationsAndSecretsApart(t *testing.T) {
	t.Parallel()
	broker := servers.OwnNATS(t)
	one, other := natsNode(t, broker.URL, ""), natsNode(t, broker.URL, "")
	ofOne, ofOther := subscribe(t, broker, one), subscribe(t, broker, other)
	post := func(node *process.Server, path, body string) {
		_, err := process.Call[struct{}](node.Client, process.Request{Method: http.MethodPost, Path: path, Body: json.RawMessage(body)})
		check(t, err)
	}
	post(other, "/sequences", `{"name": "foreign"}`)
	ofOther.readUntil(t, "CHANGES", func(m *jetstream.RawStreamMsg) bool { return strings.Contains(string(m.Data), `"name":"foreign"`) })
	post(one, "/keys", `{"name": "hush"}`)
	post(one, "/accounts", `{"username": "hush"}`)
	post(one, "/webhooks", `{"url": "https://hush.example/", "events": ["link.*"], "paused": true}`)
	post(one, "/sequences", `{"name": "own"}`)
	ofOne.readUntil(t, "CHANGES", func(m *jetstream.RawStreamMsg) bool {
		var c publishedChange
		check(t, json.Unmarshal(m.Data, &c))
		var fields map[string]json.RawMessage
		check(t, json.Unmarshal(m.Data, &fields))
		for _, documented := range strings.Fields("id at kind subject space namespace account actor name fields") {
			delete(fields, documented)
		}
		if len(fields) > 0 || strings.Contains(string(m.Data), "hush") || c.Name != "" && c.Name != "own" {
			t.Errorf("published %s", m.Data)
		}
		return c.Name == "own"
	})
}

func TestNATSTroubleIsNamed(t *testing.T) {
	t.Parallel()
	broker := servers.OwnNATS(t, "max_payload: 1024")
	wrong, err := url.Parse(broker.URL)
	check(t, err)
	wrong.User = url.UserPassword("jaunt", "hush")
	for cause, urls := range map[string]string{"authorization violation": wrong.String(), "max_payload": broker.URL} {
		node := natsNode(t, urls, "")
		status := awaitNATS(t, node, cause, func(s client.NATSStatus) bool { return strings.Contains(strings.ToLower(s.Error), cause) })
		eventually(t, "the log to name it", func() (bool, error) { return strings.Contains(strings.ToLower(node.Output()), cause), nil })
		check(t, node.Stop())
		if strings.Contains(status.Error+node.Output(), "hush") {
			t.Errorf("the password shows: %s\n%s", status.Error, node.Output())
		}
	}
}
