package integration_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/checkup"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/rule"
	"github.com/jaunt/jaunt/internal/store/storetest"
)

func (w *world) rounds(h *checkup.Health, count int) {
	w.t.Helper()
	for range count {
		if wait, err := h.CheckIfDue(w.t.Context()); err != nil || wait > 0 {
			w.t.Fatalf("the round waits for %v, or fails: %v", wait, err)
		}
	}
}

// causes are those of the dead links, by URL.
func (w *world) causes() map[string]string {
	links, err := w.store.LinksToCheck(w.t.Context(), 0, 1000)
	if err != nil {
		w.t.Fatal(err)
	}
	causes := map[string]string{}
	for _, l := range links {
		if equal(w.t, "updated_at", l.UpdatedAt, epoch); l.Details.Dead != nil {
			causes[l.Details.Dead.URL] = l.Details.Dead.Cause
		}
	}
	return causes
}

func TestHealthChecks(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		w := newWorld(t, db.Open(t))
		urls := []string{
			"http://gone.test/", "http://refusing.test/", site + "/moved", site + "/shy", site + "/shared", site + "/shared", site + "/loop",
			"http://forbidden.test/spared", "http://ipv6.test/", "mailto:a@example.com", "http://intranet.test/", site + "/flaky",
			"https://example.com/", "https://misnamed.test/", site + "/rude",
		}
		for _, code := range []int{401, 403, 404, 405, 410, 429, 503} {
			urls = append(urls, fmt.Sprintf("http://%d.test/%[1]d", code))
			w.serve(fmt.Sprint("/", code), status(code))
		}
		w.serve("/moved", http.RedirectHandler("/410", http.StatusFound).ServeHTTP)
		w.serve("/loop", http.RedirectHandler("/loop", http.StatusFound).ServeHTTP)
		w.serve("/rude", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		w.serve("/shy", func(out http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodHead {
				out.WriteHeader(http.StatusNotFound)
			}
		})
		links := []link.Link{
			{ID: 100, URL: site + "/spared", DeletedAt: epoch}, {ID: 101, URL: site + "/spared", ExpiresAt: epoch},
			{ID: 102, URL: site + "/spared", SpaceID: barredSpace}, {ID: 103, URL: "http://429.test/429?again"},
			{ID: 104, URL: site + "/spared", Details: link.Details{Behaviour: &link.Behaviour{MaxClicks: 1}}},
			{ID: 105, URL: site + "/spared", Details: link.Details{Behaviour: &link.Behaviour{Private: true}}},
			{ID: 106, URL: site + "/spared", Details: link.Details{Behaviour: &link.Behaviour{PasswordHash: "any"}}},
			{ID: 107, URL: "mailto:b@example.com", Flags: link.Archived, Details: link.Details{
				Behaviour: &link.Behaviour{Variants: []rule.Variant{{Name: "a", URL: "http://410.test/410?variant", Weight: 1}}},
			}},
		}
		for i, url := range urls {
			links = append(links, link.Link{ID: int64(i + 1), URL: url})
		}
		w.add(links...)
		h := checkup.NewHealth(w.options(w.store), time.Nanosecond)

		w.serve("/flaky", status(http.StatusInternalServerError))
		w.rounds(h, 2)
		equal(t, "dead after two rounds", w.causes(), map[string]string{})
		equal(t, "requests", []int{w.asked("/spared"), w.asked("/shared"), w.asked("/429")}, []int{0, 2, 2})

		// The streaks outlast a restart.
		h = checkup.NewHealth(w.options(w.store), time.Nanosecond)
		w.serve("/flaky", nil)
		third := time.Now()
		w.rounds(h, 1)
		dead := map[string]string{
			"http://gone.test/": "the host name does not exist", "http://refusing.test/": "the host refuses connections",
			site + "/moved": "HTTP 410 Gone", "http://410.test/410": "HTTP 410 Gone", "http://404.test/404": "HTTP 404 Not Found",
			"http://503.test/503": "HTTP 503 Service Unavailable", "https://misnamed.test/": "the certificate is for another host",
			site + "/rude": "the host hangs up without an answer", "http://410.test/410?variant": "HTTP 410 Gone",
		}
		equal(t, "dead after three rounds", w.causes(), dead)
		equal(t, "since the first failure", w.link(1).Details.Dead.Since.Before(third), true)

		w.offline.Store(true)
		w.rounds(h, 3)
		equal(t, "dead after an outage that spared the intranet", w.causes(), dead)

		w.offline.Store(false)
		w.serve("/flaky", status(http.StatusInternalServerError))
		w.serve("/404", nil)
		w.serve("/503", status(http.StatusTooManyRequests))
		w.edit(1, "url", func(l *link.Link) { l.URL = "http://gone.test/elsewhere" })
		w.rounds(h, 1)
		delete(dead, "http://404.test/404")
		delete(dead, "http://gone.test/")
		equal(t, "dead after a recovery and an edit", w.causes(), dead)
	})
}

func TestARoundHasOneHolderAndGoesOnAfterAStop(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		w := newWorld(t, db.Open(t))
		links := []link.Link{{ID: 1000, URL: site + "/last"}}
		for id := range int64(256) {
			links = append(links, link.Link{ID: id + 1, URL: site + "/first"})
		}
		w.add(links...)
		release := w.hold("/last")
		stop := w.run(checkup.NewHealth(w.options(w.store), time.Hour).Run)
		await(t, "the second page of links", func() bool { return w.asked("/last") == 1 })

		other := checkup.NewHealth(w.options(w.store), time.Hour)
		if wait, err := other.CheckIfDue(t.Context()); wait <= 0 || err != nil {
			t.Errorf("another node waits for %v, %v", wait, err)
		}
		stop()
		release()
		w.rounds(other, 1)
		if wait, err := other.CheckIfDue(t.Context()); wait < 50*time.Minute || err != nil {
			t.Errorf("the next round waits for %v, %v", wait, err)
		}
		equal(t, "requests", []int{w.asked("/first"), w.asked("/last")}, []int{1, 2})
	})
}
