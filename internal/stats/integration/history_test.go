package integration_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/stats"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestMain(m *testing.M) { servers.Main(m) }

var newYear = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

type logged struct {
	link apitest.Link
	source.Click
}

// visit is by a person whose number also shows in the referrer.
func visit(l apitest.Link, second, person int) logged {
	return logged{l, source.Click{
		At: newYear.Add(time.Duration(second) * time.Second), UserAgent: apitest.Chrome,
		IP: netip.AddrFrom4([4]byte{10, 0, byte(person >> 8), byte(person)}), Referrer: fmt.Sprintf("https://p%d.example/", person),
	}}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func create(t *testing.T, s *apitest.Server, code string) apitest.Link {
	return s.Create(t, `{"url": "https://example.com/", "code": %s}`, code)
}

func run(t *testing.T, service *stats.Service, dryRun bool, log []logged) (added, known int64, err error) {
	t.Helper()
	h, err := service.BeginHistory(t.Context(), t.TempDir(), dryRun)
	must(t, err)
	defer h.Close()
	for _, c := range log {
		must(t, h.Add(c.link.ID, c.link.Space, domain.DefaultID, &c.Click))
	}
	return h.Finish(t.Context())
}

// bring wants the same numbers from a dry run and from the real one.
func bring(t *testing.T, s *apitest.Server, wantAdded int, log ...logged) {
	t.Helper()
	for _, dryRun := range []bool{true, false} {
		added, known, err := run(t, s.Statistics(), dryRun, log)
		must(t, err)
		equal(t, fmt.Sprint("added and known, dry ", dryRun), [2]int{int(added), int(known)}, [2]int{wantAdded, len(log) - wantAdded})
	}
}

func ask(t *testing.T, s *apitest.Server, query string) client.Report {
	t.Helper()
	return apitest.Read[client.Report](t, s, "/stats?"+query)
}

func rows(report client.Report) string {
	var all []string
	for _, row := range report.Rows {
		all = append(all, fmt.Sprint(row.Key, "=", row.Clicks))
	}
	return strings.Join(all, " ")
}

func expectClicks(t *testing.T, s *apitest.Server, l apitest.Link, want int64) {
	t.Helper()
	equal(t, "statistics and counter of "+l.Code, [2]int64{ask(t, s, "code="+l.Code).Clicks, s.Get(t, l.Code).Clicks}, [2]int64{want, want})
}

func TestEachDumpAddsOnlyItsNewClicks(t *testing.T) {
	t.Parallel()
	apitest.EachWarehouse(t, func(t *testing.T, s *apitest.Server) {
		a, b := create(t, s, "a"), create(t, s, "b")
		first := []logged{visit(a, 9, 2), visit(b, 9, 2), visit(a, 5, 1), visit(a, 9, 2)}
		bring(t, s, 4, first...)
		bring(t, s, 0, first...)
		// This one is pruned, begins with its newest click, and has another in the second of the last old one.
		bring(t, s, 2, visit(a, 20, 4), visit(a, 9, 3), visit(a, 9, 2), visit(a, 9, 2))
		// An older one has a click that the others lack.
		bring(t, s, 1, visit(a, 1, 5), visit(a, 5, 1), visit(a, 9, 2))
		// The source has masked its addresses.
		bring(t, s, 0, visit(a, 1, 0), visit(a, 5, 0), visit(a, 9, 0), visit(a, 9, 0), visit(a, 9, 0))
		s.Restart()
		bring(t, s, 0, first...)
		bring(t, s, 0)
		equal(t, "the referrers", rows(ask(t, s, "code=a&group_by=referrer")), "p2.example=2 p1.example=1 p3.example=1 p4.example=1 p5.example=1")
		expectClicks(t, s, a, 6)
		expectClicks(t, s, b, 1)
		counts, err := s.Statistics().Pipeline.Counts(t.Context(), []int64{a.ID})
		must(t, err)
		equal(t, "the last click", counts[a.ID].LastAt.Unix(), newYear.Unix()+20)

		// A source that knows only days has many clicks at one time.
		var day, masked []logged
		for person := range 3000 {
			day, masked = append(day, visit(b, 0, person+1)), append(masked, visit(b, 0, 0))
		}
		bring(t, s, 2000, day[:2000]...)
		bring(t, s, 500, masked[:2500]...)
		bring(t, s, 500, day...)
	})
}

func TestImportedClicksAreEnriched(t *testing.T) {
	t.Parallel()
	apitest.EachWarehouse(t, func(t *testing.T, s *apitest.Server) {
		a := create(t, s, "a")
		berlin := netip.MustParseAddr("130.149.7.201")
		s.Visit(t, "/a")
		s.AwaitClicks(t)
		log := []logged{
			{a, source.Click{UserAgent: apitest.Chrome, IP: netip.MustParseAddr("127.0.0.1"), Referrer: "https://News.example/a", Country: "jp", City: "Kyoto\x00\xff"}},
			{a, source.Click{UserAgent: "curl/8", IP: berlin}},
			{a, source.Click{UserAgent: "curl/8", BotKnown: true, Country: "FR", IP: berlin}},
			{a, source.Click{UserAgent: apitest.Chrome + strings.Repeat("é", 9000), BotKnown: true, Bot: true, Referrer: strings.Repeat("x", 1<<17)}},
		}
		for i := range log {
			log[i].At = newYear.Add(-time.Duration(i) * time.Hour)
		}
		bring(t, s, 4, log...)
		clicks := apitest.All[client.Click](t, s, "/clicks?bots=include")
		var got []string
		for _, c := range clicks[1:] {
			got = append(got, fmt.Sprintf("%v,%s,%s,%s", c.Bot, c.Country, c.City, c.Referrer))
		}
		equal(t, "the clicks", strings.Join(got, " "), "false,JP,Kyoto\ufffd\ufffd,news.example true,DE,, false,FR,, true,,,")
		live, same := clicks[0], clicks[1]
		equal(t, "a visitor of both", same.Visitor+same.Device+same.OS+same.Browser, live.Visitor+"desktopWindowsChrome")

		h, err := s.Statistics().BeginHistory(t.Context(), t.TempDir(), false)
		must(t, err)
		defer h.Close()
		for _, at := range []time.Time{{}, time.Unix(0, 0), time.Now().AddDate(0, 0, 2)} {
			if err := h.Add(a.ID, a.Space, domain.DefaultID, &source.Click{At: at}); !fault.Is(err, fault.Invalid) {
				t.Errorf("a click at %v gave %v", at, err)
			}
		}
	})
}

// dying lets one batch through, and then nothing, as if the process had ended.
type dying struct {
	stats.Warehouse
	dead bool
}

var errDead = errors.New("dead")

func (d *dying) AppendImported(ctx context.Context, b *click.Batch) error {
	if d.dead {
		return errDead
	}
	d.dead = true
	return d.Warehouse.AppendImported(ctx, b)
}

func (*dying) CountImported(context.Context, []int64) ([]click.Imported, error) { return nil, errDead }

func TestAnInterruptedImportIsCompletedBesideLiveClicks(t *testing.T) {
	t.Parallel()
	apitest.EachWarehouse(t, func(t *testing.T, s *apitest.Server) {
		a, b := create(t, s, "a"), create(t, s, "b")
		var log []logged
		for n := range 20_000 {
			log = append(log, visit([]apitest.Link{a, b}[min(n/100, 1)], n/7, n%50))
		}
		rand.Shuffle(len(log), func(i, j int) { log[i], log[j] = log[j], log[i] })
		options := s.Statistics().Options
		options.Warehouse = &dying{Warehouse: options.Warehouse}
		stored, _, err := run(t, stats.New(options), false, log)
		if !errors.Is(err, errDead) || stored == 0 || s.Get(t, "a").Clicks != 0 {
			t.Fatalf("stored %d with %v", stored, err)
		}
		s.Restart()

		var running sync.WaitGroup
		var added [2]int64
		for i := range added {
			running.Go(func() {
				var err error
				if added[i], _, err = run(t, s.Statistics(), false, log); err != nil {
					t.Error(err)
				}
			})
		}
		for range 30 {
			s.Visit(t, "/b")
		}
		running.Wait()
		s.AwaitClicks(t)
		equal(t, "all that was added", stored+added[0]+added[1], 20_000)
		expectClicks(t, s, a, 100)
		expectClicks(t, s, b, 19_930)
	})
}

func TestArchivedImportsStayKnownUntilTheyAreErased(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", func(c *config.Settings) { c.ClickRetention = 24 * time.Hour })
	other := s.Register(t, `{"handle": "other"}`)
	a, b := create(t, s, "a"), create(t, s, "b")
	c := s.Create(t, `{"url": "https://example.com/", "code": "c", "space": "other"}`)
	log := []logged{visit(a, 1, 1), visit(a, 2, 1), visit(b, 1, 1), visit(c, 1, 1)}
	allArchived := func() bool { return len(apitest.All[client.Click](t, s, "/clicks")) == 0 }
	bring(t, s, 4, log...)
	testkit.Until(t, "the clicks are archived", allArchived)
	bring(t, s, 1, append(slices.Clone(log), visit(a, 2, 2))...)
	testkit.Until(t, "the new click is archived", allArchived)
	setTotal(t, s, a, 10, 0)
	expectClicks(t, s, a, 10)

	s.Call(t, "DELETE /links/a/clicks", "").Has(t, 204)
	expectClicks(t, s, a, 0)
	bring(t, s, 1, log[0])
	expectClicks(t, s, a, 1)
	s.Call(t, "DELETE /links/a/clicks", "").Has(t, 204)
	_, err := s.Statistics().EraseSpaces(t.Context(), []int64{other.ID})
	must(t, err)
	testkit.Until(t, "the erasures are over", func() bool {
		_, unswept, err := s.Statistics().Warehouse.Erasures(t.Context())
		return err == nil && !unswept
	})
	expectClicks(t, s, b, 1)
	s.Stop()
	db, err := sql.Open("duckdb", filepath.Join(s.Data, "clicks.duckdb"))
	must(t, err)
	defer db.Close()
	var left string
	must(t, db.QueryRowContext(t.Context(),
		"SELECT string_agg(link_id) FROM (SELECT link_id FROM archived_imports UNION ALL SELECT link_id FROM main.clicks)").Scan(&left))
	equal(t, "the links with rows left", left, fmt.Sprint(b.ID))
}
