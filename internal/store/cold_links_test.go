package store_test

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/housekeeping"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func chill(t *testing.T, s *store.Store, ids ...int64) {
	t.Helper()
	live := func(l *link.Link, _ time.Time) bool { return l.DeletedAt.IsZero() }
	if _, err := s.MoveToCold(t.Context(), ids, live, housekeeping.Round{}); err != nil {
		t.Error(err)
	}
}

// retitling adds a character to the title of each link.
func retitling(ids ...int64) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		for _, id := range ids {
			l, found := tx.Link(id)
			if !found {
				return fmt.Errorf("a write finds no link %d", id)
			}
			l.Title += "+"
			tx.ReplaceLink(l)
		}
		return nil
	}
}

func placesAre(t *testing.T, s *store.Store, want string) {
	t.Helper()
	got := fmt.Sprint("hot ", must(s.Numbers("SELECT id FROM links ORDER BY id")), " cold ", must(s.Numbers("SELECT id FROM cold_links ORDER BY id")))
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// variedLinks stores links 1 to 40 with something for every index.
func variedLinks(t *testing.T, s *store.Store) (ids []int64) {
	t.Helper()
	var links []link.Link
	var counts []click.Count
	var imported []click.Imported
	for id := int64(1); id <= 40; id++ {
		l := sample(id)
		l.SpaceID, l.Creator, l.CreatedAt = 1+id%10/9, 1+id%2, epoch.Add(time.Duration(id*7%5)*time.Second)
		l.Code, l.Title, l.URL = []string{"a", "B", "é", "_"}[id%4]+l.Code, []string{"x", "Y", "é"}[id%3], fmt.Sprint("https://example.com/", id%6)
		l.Details.Aliases = []string{fmt.Sprint("old", id)}
		if id%2 == 0 {
			l.Details.Tags = []string{"even"}
		}
		if id%3 == 0 {
			l.ExternalID, counts = "third", append(counts, click.Count{LinkID: id, Clicks: id % 4, Bots: id % 5, LastAt: epoch})
		}
		if id%5 == 0 {
			l.ExpiresAt, imported = epoch.Add(time.Hour), append(imported, click.Imported{LinkID: id, SpaceID: l.SpaceID, Visits: id})
		}
		if id%7 == 0 {
			l.DeletedAt = epoch
		}
		links, ids = append(links, l), append(ids, id)
	}
	check(t, s.Write(t.Context(), adding(links...)))
	check(t, s.AddCounts(t.Context(), "j", 1, counts))
	check(t, s.RaiseLogged(t.Context(), imported))
	return ids
}

// everyRead describes what each read of links gives.
func everyRead(t *testing.T, s *store.Store) (lines []string) {
	t.Helper()
	ctx := t.Context()
	note := func(what string, got ...any) { lines = append(lines, fmt.Sprintf("%s: %+v", what, got)) }
	first := sample(1)
	host := first.Marks()[0]
	for _, order := range []link.Order{link.ByCreation, link.ByCode, link.ByClicks} {
		for i, by := range []link.Index{
			{}, {Tag: "even"}, {ExternalID: "third"}, {Tag: "even", ExternalID: "third"}, {Mark: host}, {Codes: [2]string{"_c3", "old4"}},
			{ExpiredAt: epoch.Add(2 * time.Hour)}, {ExpiringAt: epoch},
		} {
			scan := link.Scan{SpaceID: 1, Index: by, Order: order, Descending: i%2 == 0 != (order == link.ByCode), Deleted: order == link.ByCode, Limit: 11}
			what, total := fmt.Sprintf("%+v", scan), 0
			for more := true; more; {
				batch := must(s.ScanLinks(ctx, scan))
				for _, found := range batch {
					note(what, found.Link, found.Position)
					scan.After, total = found.Position, total+1
				}
				more = len(batch) == scan.Limit
			}
			if total == 0 {
				t.Errorf("%s finds nothing", what)
			}
		}
	}
	for i, order := range []link.Order{link.ByCreation, link.ByCode, link.ByClicks, link.ByURL, link.ByTitle, link.ByVisits} {
		for _, tags := range [][]string{nil, {"even"}} {
			c := link.Criteria{Order: order, Descending: i%2 == 0, Tags: link.TagSet{Names: tags}}
			what := fmt.Sprintf("%+v", c)
			note(what, must(s.SelectLinks(ctx, 1, &c, page.Span{Offset: 3, Limit: 9})), must(s.CountSelectedLinks(ctx, 1, c)))
			check(t, s.EachSelectedLink(ctx, 1, &c, func(l *link.Link) { note(what, *l) }))
		}
	}
	for _, order := range []link.Order{link.ByCreation, link.ByClicks} {
		note("ranked", must(s.RankedPositions(ctx, link.Scan{SpaceID: 1, Order: order, Descending: true, Limit: 8}, 5)))
	}
	note("by external ID", slices.Sorted(slices.Values(must(s.LinkIDs(ctx, 1, "", "third")))))
	note("by tag", slices.Sorted(slices.Values(must(s.LinkIDs(ctx, 1, "even", "")))))
	note("to a URL", must(s.RecentLinksTo(ctx, 1, host, 100, "https://example.com/2")))
	note("routes", must(s.Routes(ctx, 1, "ac4")), must(s.RoutesAsHeard(ctx, 1, "_c3")))
	note("to check", must(s.LinksToCheck(ctx, 2, 12)))
	note("newest", must(s.NewestLinkID(ctx)))
	note("contents", must(s.SpaceContents(ctx, &space.Space{ID: 1})))
	for _, holder := range []quota.Holder{quota.Space(1), {Kind: quota.OfAccount, ID: 2}} {
		total, today, err := s.CountLinks(ctx, holder, 0)
		note("quota", must(total, err), today)
	}
	var miscounts []string
	for _, count := range must(s.Miscounts(ctx, 0)) {
		miscounts = append(miscounts, fmt.Sprint(count))
	}
	note("miscounts", slices.Sorted(slices.Values(miscounts)))
	var undated int64
	check(t, s.EachUndated(ctx, click.Filter{SpaceID: 1}, click.ByDomain, func(u click.Undated) { undated += u.Clicks }))
	note("undated", undated)
	return lines
}

func TestColdLinksReadAsBefore(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s := db.Open(t)
		ids := variedLinks(t, s)
		want, heads := everyRead(t, s), fmt.Sprint(must(s.Heads(t.Context())))
		for _, moving := range [][]int64{slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return id%8 > 3 }), ids} {
			chill(t, s, moving...)
			got := everyRead(t, s)
			for i := range min(len(got), len(want)) {
				if got[i] != want[i] {
					t.Fatalf("with up to %d cold:\n got %s\nwant %s", len(moving), got[i], want[i])
				}
			}
		}
		if hot := must(s.Numbers("SELECT id FROM links ORDER BY id")); fmt.Sprint(hot) != "[7 14 21 28 35]" {
			t.Errorf("still hot: %v", hot)
		}
		if got := fmt.Sprint(must(s.Heads(t.Context()))); got != heads {
			t.Errorf("the moves took the feed from %s to %s", heads, got)
		}
		check(t, s.EraseLinks(t.Context(), 1, func(quota.CountTx, quota.Link) {}))
		left := must(s.Numbers("SELECT id FROM cold_links UNION ALL SELECT id FROM links WHERE url <> '' ORDER BY id"))
		if fmt.Sprint(left) != "[9 19 29 39]" {
			t.Errorf("an erasure left %v, and not just the other space's links", left)
		}
	})
}

func TestTheWalkOverHotLinksNamesADamagedRow(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s := db.Open(t)
		check(t, s.Write(t.Context(), addingRange(1, 3)))
		check(t, s.Exec("UPDATE links SET details = '{' WHERE id = 2"))
		if _, err := s.HotLinksAfter(t.Context(), 0, 10); err == nil || !strings.Contains(err.Error(), "link 2 is damaged") {
			t.Errorf("got %v", err)
		}
	})
}

func TestColdLinksComeBackWhenWrittenOrClicked(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s, expired := db.Open(t), sample(7)
		expired.ExpiresAt = time.Now().Add(-time.Hour)
		check(t, s.Write(t.Context(), addingRange(1, 6)))
		check(t, s.Write(t.Context(), adding(expired)))
		chill(t, s, 1, 2, 3, 4, 5, 6, 7)
		placesAre(t, s, "hot [] cold [1 2 3 4 5 6 7]")

		refused := errors.New("refused")
		results := inOneGroup(t, s, retitling(1), retitling(1),
			func(tx *store.Tx) error { return errors.Join(retitling(2)(tx), refused) },
			func(tx *store.Tx) error { tx.Link(3); return nil })
		if l, _, _ := s.LinkByCode(t.Context(), 1, "c1"); l.Title != "++" || !errors.Is(results[2], refused) {
			t.Errorf("the title is %q after %v", l.Title, results)
		}
		placesAre(t, s, "hot [1] cold [2 3 4 5 6 7]")

		now := time.Now()
		check(t, s.AddCounts(t.Context(), "j", 1, []click.Count{{LinkID: 4, Clicks: 1, LastAt: now}, {LinkID: 5, Bots: 1}, {LinkID: 7, Clicks: 1, LastAt: now}}))
		check(t, s.InheritTotals(t.Context(), nil, []click.Count{{LinkID: 6, Clicks: 1, LastAt: now}}, nil))
		placesAre(t, s, "hot [1 4 6] cold [2 3 5 7]")
	})
}

// Each link that a read finds sets off the move that would hide link 1 from the next read.
func TestColdLinkIsFoundThoughItMovesBetweenAllReads(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s := db.Open(t)
		check(t, s.Write(t.Context(), addingRange(1, 16)))
		// On Spider, some of these share the shard of the hidden link, and some do not.
		for base := int64(0); base < 16; base += 4 {
			chill(t, s, base+1, base+3, base+4)
			var found []int64
			check(t, s.ClickedLinks(t.Context(), []int64{base + 1, base + 2, base + 3, base + 4}, func(l *link.Link) {
				switch found = append(found, l.ID-base); l.ID - base {
				case 2:
					check(t, s.Write(t.Context(), retitling(base+1, base+4)))
				case 3:
					chill(t, s, base+1)
				case 4:
					check(t, s.Write(t.Context(), retitling(base+1)))
				}
			}))
			if slices.Sort(found); fmt.Sprint(found) != "[1 2 3 4]" {
				t.Errorf("beyond %d, found %v", base, found)
			}
		}
	})
}

func TestColdMovesRaceWithRedirectsListsAndEdits(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		const rounds = 15
		ids, s := []int64{1, 2, 3, 4}, db.Open(t)
		other := s
		if s.Shared() {
			other = db.Open(t)
		}
		check(t, s.Write(t.Context(), addingRange(1, 4)))
		var done atomic.Bool
		var others sync.WaitGroup
		for _, work := range []func(){
			func() { chill(t, other, ids...) },
			func() {
				for _, id := range ids {
					if routes, err := s.RoutesAsHeard(t.Context(), 1, fmt.Sprint("c", id)); len(routes) != 1 {
						t.Errorf("link %d has the routes %v: %v", id, routes, err)
					}
				}
			},
			func() {
				if found, err := s.ScanLinks(t.Context(), link.Scan{SpaceID: 1, Order: link.ByCreation, Limit: 10}); len(found) != len(ids) {
					t.Errorf("a scan finds %d links: %v", len(found), err)
				}
			},
		} {
			others.Go(func() {
				for !done.Load() && !t.Failed() {
					work()
				}
			})
		}
		var editors sync.WaitGroup
		for _, editor := range []*store.Store{s, other} {
			editors.Go(func() {
				for range rounds {
					chill(t, editor, ids[:2]...)
					if err := editor.Write(t.Context(), retitling(ids...)); err != nil {
						t.Error(err)
					}
				}
			})
		}
		editors.Wait()
		done.Store(true)
		others.Wait()
		chill(t, s, ids...)
		placesAre(t, s, "hot [] cold [1 2 3 4]")
		check(t, s.ClickedLinks(t.Context(), ids, func(l *link.Link) {
			if l.Title != strings.Repeat("+", 2*rounds) {
				t.Errorf("link %d shows %d of %d edits", l.ID, len(l.Title), 2*rounds)
			}
		}))
	})
}

// A second database stands in for the replica, and differs from the primary so that the test can tell who answered.
func TestColdLinksRedirectFromAReplica(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	servers.EachShared(t, func(t *testing.T, primary string) {
		t.Parallel()
		if servers.IsSharded(primary) {
			t.Skip("a sharded database takes no replicas")
		}
		second := servers.Beside(t, primary)
		copied := storetest.At(t, second).Open(t)
		check(t, copied.Write(t.Context(), addingRange(1, 2)))
		chill(t, copied, 1)
		check(t, copied.Exec("DELETE FROM links"))
		s, err := store.Open(t.Context(), store.Options{URL: primary, ReplicasURL: second, Log: slog.New(slog.DiscardHandler)})
		check(t, err)
		defer s.Close()
		check(t, s.Write(t.Context(), adding(sample(2))))
		check(t, copied.Exec(fmt.Sprintf("INSERT INTO lanes (id, head, commits, clock, written_at) VALUES (%d, 0, 1000, 0, 0)", s.Lane())))
		routes := func(code string) int { return len(must(s.RoutesAsHeard(t.Context(), 1, code))) }
		testkit.Until(t, "the replica gives a cold link", func() bool { return routes("c1") == 1 })
		testkit.Until(t, "the replica's snapshot settles that a link is absent", func() bool { return routes("c2") == 0 })
	})
}
