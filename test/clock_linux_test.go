package test

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/wallclock"
)

// The longer step is more than the change feed, receipts and daily quotas last.
var setbacks = []time.Duration{time.Hour, 50 * time.Hour}

func clientOf(t *testing.T, server *process.Server) *client.Client {
	t.Helper()
	api, err := client.New(server.URL, server.Key, client.WithAttempts(1))
	check(t, err)
	return api
}

// wantClock also shows that the server really has the test's clock.
func wantClock(t *testing.T, clock *wallclock.Clock, at time.Time) {
	t.Helper()
	if off := clock.Now().Sub(at); off < 0 || off > 10*time.Minute {
		t.Fatalf("the server's time is %v, want %v", at, clock.Now())
	}
}

func TestAClockSetBackUnderLoadKeepsThePromises(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	clock := wallclock.New(t)
	load := &workload{writers: newWriters()}
	server := start(t, process.Options{Wrapper: clock.Wrapper})
	// With three kills, the judge forgives one that meets a stalled machine.
	for _, back := range append([]time.Duration{time.Second}, setbacks...) {
		load.midway = func() { clock.Move(-back) }
		load.endUnderLoad(t, server, true)
		clock.Move(-back)
		server = start(t, server.Options)
		load.resume(t, server)
	}
	h := load.history()
	wantSound(t, server, h)

	api := clientOf(t, server)
	newest, err := api.Link(t.Context(), client.LinkRef{Code: h.writes[len(h.writes)-1].link.Code})
	check(t, err)
	if behind := time.Since(newest.CreatedAt); behind < 52*time.Hour {
		t.Errorf("the last link was made only %v before the machine's time", behind)
	}
	entries := map[int64]int{}
	for entry, err := range api.Audit(client.AuditQuery{Kind: "link.created"}).All(t.Context()) {
		check(t, err)
		entries[*entry.Subject]++
	}
	for _, w := range h.writes {
		if entries[w.link.ID] != 1 {
			t.Fatalf("the making of %+v has %d audit entries", w.link, entries[w.link.ID])
		}
	}
}

// A clockProbe does something before the clock is set back, and returns what checks it afterwards.
type clockProbe func(t *testing.T, server *process.Server, clock *wallclock.Clock) func(*testing.T, *process.Server)

func TestWhatAClockSetBackMustNotUndo(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	probes := map[string]clockProbe{
		"IDs": probeIDs, "clicks": probeClicks, "webhooks": probeWebhooks, "keys": probeKeys, "deletions": probeDeletions,
		"quotas": probeQuotas, "rate limits": probeRateLimits,
	}
	for _, back := range setbacks {
		for when, restarts := range map[string]bool{"while it runs": false, "between runs": true} {
			t.Run(back.String()+" "+when, func(t *testing.T) {
				clock := wallclock.New(t)
				// At noon, no day ends in the middle of a probe.
				clock.Move(time.Until(time.Now().Truncate(24 * time.Hour).Add(12 * time.Hour)))
				server := start(t, process.Options{Wrapper: clock.Wrapper, Args: []string{"--outbound-allow", "loopback", "--key-rate", "1/1s"}})
				checks := map[string]func(*testing.T, *process.Server){}
				for name, probe := range probes {
					checks[name] = probe(t, server, clock)
				}
				if restarts {
					check(t, server.Stop())
				}
				if clock.Move(-back); restarts {
					server = start(t, server.Options)
				}
				for name, verify := range checks {
					t.Run(name, func(t *testing.T) { verify(t, server) })
				}
			})
		}
	}
}

func probeIDs(t *testing.T, server *process.Server, _ *wallclock.Clock) func(*testing.T, *process.Server) {
	_, err := clientOf(t, server).CreateSequence(t.Context(), client.NewSequence{Name: "orders"})
	check(t, err)
	before, err := clientOf(t, server).NextIDs(t.Context(), "orders", 3)
	check(t, err)
	return func(t *testing.T, server *process.Server) {
		after, err := clientOf(t, server).NextIDs(t.Context(), "orders", 3)
		if check(t, err); after[0] <= before[2] {
			t.Errorf("the IDs %v were followed by %v", before, after)
		}
	}
}

// The earlier clicks now lie in the future, and must still show everywhere.
func probeClicks(t *testing.T, server *process.Server, clock *wallclock.Clock) func(*testing.T, *process.Server) {
	const before, after = 3, 2
	links := []process.Link{create(t, server, "https://example.com/a"), create(t, server, "https://example.com/b")}
	clickAll := func(t *testing.T, server *process.Server, firstVisitor, clicks int64) {
		for _, link := range links {
			clickTimes(t, server, link, firstVisitor, clicks)
		}
	}
	clickAll(t, server, 0, before)
	return func(t *testing.T, server *process.Server) {
		waitStored(t, server)
		clickAll(t, server, before, after)
		wantClicks(t, server, links[0].Code, before+after)
		api, want := clientOf(t, server), int64((before+after)*len(links))
		counts := map[string]int64{"the rows by hour": 0, "the rows by day": 0, "the rows by link": 0}
		var oldest time.Time
		for listed, err := range api.Clicks(client.ClickQuery{}).All(t.Context()) {
			check(t, err)
			counts["the list"], oldest = counts["the list"]+1, listed.ClickedAt
		}
		wantClock(t, clock, oldest)
		var file bytes.Buffer
		check(t, api.ExportClicks(t.Context(), &file, client.ClickQuery{}, client.CSV))
		counts["the export"] = int64(bytes.Count(file.Bytes(), []byte("\n")) - 1)
		for _, q := range []client.ReportQuery{{GroupBy: client.ByHour}, {GroupBy: client.ByDay}, {GroupBy: "link", Limit: 1}} {
			for more := true; more; more = q.Cursor != "" {
				report, err := api.Report(t.Context(), q)
				check(t, err)
				for _, row := range report.Rows {
					counts["the rows by "+string(q.GroupBy)] += row.Clicks
				}
				q.Cursor = report.NextCursor
			}
		}
		for where, count := range counts {
			if count != want {
				t.Errorf("%d of %d clicks are in %s", count, want, where)
			}
		}
	}
}

func probeWebhooks(t *testing.T, server *process.Server, _ *wallclock.Clock) func(*testing.T, *process.Server) {
	var heard sync.Map
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var event struct {
			Data struct{ Link struct{ URL string } }
		}
		if json.NewDecoder(r.Body).Decode(&event) == nil {
			heard.Store(event.Data.Link.URL, true)
		}
	}))
	t.Cleanup(receiver.Close)
	_, err := clientOf(t, server).CreateWebhook(t.Context(), client.NewWebhook{URL: receiver.URL, Events: []string{"link.edited"}})
	check(t, err)
	link := create(t, server, "https://example.com/first")
	edit := func(t *testing.T, server *process.Server, destination string) {
		_, err := server.Edit(link.Code, destination)
		check(t, errors.Join(err, server.CheckRedirect(link.Code, destination)))
		eventually(t, "the webhook to hear of "+destination, func() (bool, error) {
			_, found := heard.Load(destination)
			return found, nil
		})
	}
	edit(t, server, "https://example.com/second")
	return func(t *testing.T, server *process.Server) { edit(t, server, "https://example.com/third") }
}

func wantRefusal(t *testing.T, what string, err error, status int) {
	t.Helper()
	if problem, refused := errors.AsType[*client.Problem](err); !refused || problem.Status != status {
		t.Errorf("%s gave %v, want %d", what, err, status)
	}
}

func probeKeys(t *testing.T, server *process.Server, _ *wallclock.Clock) func(*testing.T, *process.Server) {
	api := clientOf(t, server)
	kept, err := api.CreateKey(t.Context(), client.NewKey{})
	check(t, err)
	revoked, err := api.CreateKey(t.Context(), client.NewKey{})
	check(t, errors.Join(err, api.RevokeKey(t.Context(), revoked.ID)))
	return func(t *testing.T, server *process.Server) {
		use := func(key client.Key) error {
			holder, err := client.New(server.URL, key.Secret)
			check(t, err)
			_, err = holder.CurrentKey(t.Context())
			return err
		}
		check(t, use(kept))
		wantRefusal(t, "a revoked key", use(revoked), http.StatusUnauthorized)
	}
}

func probeDeletions(t *testing.T, server *process.Server, _ *wallclock.Clock) func(*testing.T, *process.Server) {
	api := clientOf(t, server)
	space, err := api.CreateSpace(t.Context(), client.NewSpace{Handle: "leaving"})
	check(t, err)
	ofSpace, _, err := api.CreateLink(t.Context(), client.NewLink{URL: "https://example.com/", Space: space.Ref()})
	check(t, err)
	single := create(t, server, "https://example.com/")
	check(t, errors.Join(api.DeleteSpace(t.Context(), space.Ref()), api.DeleteLink(t.Context(), client.LinkRef{Code: single.Code})))
	return func(t *testing.T, server *process.Server) {
		for _, code := range []string{ofSpace.Code, single.Code} {
			answer, err := server.Visit(http.MethodGet, code, nil)
			if check(t, err); answer.Status != http.StatusGone {
				t.Errorf("the deleted /%s gave %d", code, answer.Status)
			}
		}
	}
}

// An earlier day is not a new one.
func probeQuotas(t *testing.T, server *process.Server, _ *wallclock.Clock) func(*testing.T, *process.Server) {
	space, err := clientOf(t, server).CreateSpace(t.Context(), client.NewSpace{Handle: "limited"})
	check(t, err)
	_, err = process.Call[struct{}](server.Client, process.Request{
		Method: http.MethodPatch, Path: "/spaces/@limited/quotas", Body: map[string]int{"links_per_day": 1},
	})
	check(t, err)
	shorten := func(t *testing.T, server *process.Server) error {
		_, _, err := clientOf(t, server).CreateLink(t.Context(), client.NewLink{URL: "https://example.com/", Space: space.Ref()})
		return err
	}
	check(t, shorten(t, server))
	return func(t *testing.T, server *process.Server) {
		wantRefusal(t, "a second link", shorten(t, server), http.StatusTooManyRequests)
	}
}

func TestClicksOnADayThatIsArchivedAlready(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const days, clicks = 72 * time.Hour, 10
	clock := wallclock.New(t)
	server := start(t, process.Options{Wrapper: clock.Wrapper, Args: []string{"--click-retention", "1d"}})
	link := create(t, server, "https://example.com/poster")
	for round := range int64(2) {
		clock.Move(-days)
		clickTimes(t, server, link, round*clicks, clicks)
		wantClicks(t, server, link.Code, (round+1)*clicks)
		check(t, server.Stop())
		clock.Move(days)
		server = start(t, server.Options)
		eventually(t, "the clicks to be archived", func() (bool, error) {
			return strings.Contains(server.Output(), "moved old clicks to the archive"), nil
		})
		wantClicks(t, server, link.Code, (round+1)*clicks)
	}
}

// A window of a second does not last until the clock has caught up.
func probeRateLimits(t *testing.T, server *process.Server, _ *wallclock.Clock) func(*testing.T, *process.Server) {
	key, err := clientOf(t, server).CreateKey(t.Context(), client.NewKey{})
	check(t, err)
	await := func(t *testing.T, server *process.Server, status int) {
		eventually(t, http.StatusText(status), func() (bool, error) {
			answer, err := server.Visit(http.MethodGet, "api/v1/links", http.Header{"Authorization": {"Bearer " + key.Secret}})
			return answer.Status == status, err
		})
	}
	await(t, server, http.StatusTooManyRequests)
	return func(t *testing.T, server *process.Server) { await(t, server, http.StatusOK) }
}
