package integration_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/checkup"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
)

const site = "http://site.test"

func (w *world) findTitles(s *store.Store, firstRetry time.Duration) (stop func()) {
	titles := checkup.NewTitles(w.options(s), firstRetry)
	s.Subscribe(titles)
	return w.run(titles.Run)
}

func (w *world) awaitTitle(id int64, want string) {
	w.t.Helper()
	await(w.t, fmt.Sprintf("the title %q", want), func() bool { return w.link(id).Title == want })
}

// hold makes a page wait until the returned function is called.
func (w *world) hold(path string) (release func()) {
	released := make(chan struct{})
	w.serve(path, func(out http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
			fmt.Fprint(out, "<title>Held</title>")
		case <-r.Context().Done():
		}
	})
	return func() { close(released) }
}

func TestTitles(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		w := newWorld(t, db.Open(t))
		w.add(
			link.Link{ID: 1, URL: site + "/spared", Title: "Mine"}, link.Link{ID: 2, URL: site + "/spared", DeletedAt: epoch},
			link.Link{ID: 3, URL: site + "/spared", SpaceID: barredSpace}, link.Link{ID: 4, URL: "http://forbidden.test/spared"},
			link.Link{ID: 5, URL: "mailto:a@example.com"}, link.Link{ID: 6, URL: site + "/early"})
		before := w.link(6)
		stop := w.findTitles(w.store, time.Hour)
		w.awaitTitle(6, "Page early")
		after := w.link(6)
		equal(t, "flags, digest and updated_at", []any{after.Flags, after.Digest(), after.UpdatedAt}, []any{link.TitleFound, before.Digest(), epoch})

		w.edit(6, "url", func(l *link.Link) { l.URL = site + "/moved" })
		w.awaitTitle(6, "Page moved")
		w.edit(6, "url", func(l *link.Link) { l.URL = "tel:123" })
		w.awaitTitle(6, "")
		w.edit(6, "url", func(l *link.Link) { l.URL = site + "/moved" })
		w.awaitTitle(6, "Page moved")
		w.edit(6, "title", func(l *link.Link) { l.Title, l.Flags = "", 0 })
		w.edit(6, "url", func(l *link.Link) { l.URL = site + "/spared" })

		// While their pages load, one owner gives a title and another a new destination.
		release := w.hold("/slow")
		w.add(link.Link{ID: 7, URL: site + "/slow"}, link.Link{ID: 8, URL: "http://other.test/slow"})
		await(t, "both requests", func() bool { return w.asked("/slow") == 2 })
		w.write(func(tx link.Tx) {
			l, _ := tx.Link(7)
			l.Title = "Mine, and not yet heard of"
			tx.ReplaceLink(l)
		})
		w.edit(8, "url", func(l *link.Link) { l.URL = site + "/new" })
		release()
		w.awaitTitle(8, "Page new")

		release = w.hold("/interrupted")
		w.add(link.Link{ID: 9, URL: site + "/interrupted"})
		await(t, "the request", func() bool { return w.asked("/interrupted") == 1 })
		stop()
		release()
		stop = w.findTitles(w.store, time.Hour)
		w.awaitTitle(9, "Held")
		stop()

		equal(t, "titles", []string{w.link(1).Title, w.link(6).Title, w.link(7).Title, w.link(8).Title},
			[]string{"Mine", "", "Mine, and not yet heard of", "Page new"})
		equal(t, "requests", []int{w.asked("/spared"), w.asked("/new")}, []int{0, 1})
	})
}

func TestTitlesAreTriedAgainButNotForEver(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.At(t, "").Open(t))
	w.serve("/broken", status(http.StatusBadGateway))
	w.serve("/login", status(http.StatusForbidden))
	w.serve("/late", func(out http.ResponseWriter, _ *http.Request) {
		if w.asked("/late") == 1 {
			out.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprintf(out, "<title>Try %d</title>", w.asked("/late"))
	})
	w.add(link.Link{ID: 1, URL: site + "/broken"}, link.Link{ID: 2, URL: site + "/login"}, link.Link{ID: 3, URL: site + "/late"})
	stop := w.findTitles(w.store, time.Millisecond)
	w.awaitTitle(3, "Try 2")
	await(t, "the last try", func() bool { return w.asked("/broken") == 4 })
	lookups, err := w.store.Lookups(t.Context(), []int64{1})
	stop()
	equal(t, "the next try, and its error", []any{lookups[1].DueAt, err}, []any{time.Time{}, nil})
	equal(t, "requests for a page behind a login", w.asked("/login"), 1)
}

func TestABurstIsWorkedOff(t *testing.T) {
	t.Parallel()
	const count = 140 // More than may wait for one host.
	w := newWorld(t, storetest.At(t, "").Open(t))
	w.findTitles(w.store, 50*time.Millisecond)
	var links []link.Link
	for id := range int64(count) {
		links = append(links, link.Link{ID: id + 1, URL: fmt.Sprint(site, "/", id+1)})
	}
	w.add(links...)
	for _, l := range links {
		w.awaitTitle(l.ID, fmt.Sprint("Page ", l.ID))
	}
}

func TestNodesAskForEachPageOnce(t *testing.T) {
	t.Parallel()
	storetest.RunShared(t, func(t *testing.T, db *storetest.Database) {
		w := newWorld(t, db.Open(t))
		for id := int64(1); id <= 10; id++ {
			w.add(link.Link{ID: id, URL: fmt.Sprint(site, "/", id)})
		}
		stopFirst, stopSecond := w.findTitles(db.Open(t), time.Hour), w.findTitles(w.store, time.Hour)
		for id := int64(1); id <= 10; id++ {
			w.awaitTitle(id, fmt.Sprint("Page ", id))
		}
		stopFirst()
		stopSecond()
		for id := 1; id <= 10; id++ {
			equal(t, "requests", w.asked(fmt.Sprint("/", id)), 1)
		}
	})
}
