package store_test

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
)

func TestALinkComesBackWholeAfterARestart(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		want := link.Link{
			ID: 1<<53 - 1, SpaceID: 2, DomainID: 1, Creator: 10000, Code: strings.Repeat("🎉", 256), Flags: link.Hashed,
			URL: "https://example.com/" + strings.Repeat("%", 16000), Title: `'; DROP TABLE links; -- ? $1 \ "`,
			Source: "邮件 ", ExternalID: strings.Repeat("𝒳", 255),
			Details: link.Details{
				Description: "a\nb", Tags: []string{strings.Repeat("𝒳", 128), "b"}, Aliases: []string{"old"}, Alphabet: "readable", Length: 9,
			},
			CreatedAt: epoch, UpdatedAt: epoch.Add(time.Microsecond), ExpiresAt: time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC),
		}
		s := db.Open(t)
		check(t, s.Write(t.Context(), adding(want)))
		check(t, s.Close())
		got, _, err := db.Open(t).LinkByCode(t.Context(), 1, want.Code)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestCodesCompareAsBytes(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s := db.Open(t)
		codes := []string{"cafe", "CAFE", "café", "cafe ", "ß", "ss", "🎉", "🎈"}
		for i, text := range codes {
			l := sample(int64(i + 1))
			l.Code = text
			check(t, s.Write(t.Context(), adding(l)))
		}
		for i, text := range codes {
			if l, _, err := s.LinkByCode(t.Context(), 1, text); l.ID != int64(i+1) {
				t.Errorf("%q is link %d, %v", text, l.ID, err)
			}
		}
		if routes := must(s.Routes(t.Context(), 1, "cafe")); len(routes) != 2 {
			t.Errorf("routes: %+v", routes)
		}
		if routes := must(s.Routes(t.Context(), 2, "cafe")); len(routes) != 0 {
			t.Errorf("another domain has routes: %+v", routes)
		}
	})
}

func TestIndexesFollowEditsAndDeletion(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s := db.Open(t)
		made := sample(1)
		made.Details.Tags = []string{"a", "b"}
		edited := made
		edited.Details.Tags = []string{"b", "c"}
		deleted := edited
		deleted.DeletedAt = epoch
		state := func() (found string) {
			for _, tag := range []string{"a", "b", "c"} {
				found += strings.Repeat(tag, len(must(s.LinkIDs(t.Context(), 1, tag, ""))))
			}
			newest := must(s.NewestLinks(t.Context(), []int64{made.Digest(), edited.Digest()}))
			return fmt.Sprint(found, " ", newest[made.Digest()], newest[edited.Digest()])
		}
		check(t, s.Write(t.Context(), adding(made)))
		for _, step := range []struct {
			link link.Link
			want string
		}{{made, "ab 1 0"}, {edited, "bc 0 1"}, {deleted, " 0 0"}} {
			check(t, s.Write(t.Context(), func(tx *store.Tx) error {
				tx.ReplaceLink(step.link)
				return nil
			}))
			if got := state(); got != step.want {
				t.Errorf("got %q, want %q", got, step.want)
			}
		}
	})
}

func TestScansGiveEachLinkOnceInOrder(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s := db.Open(t)
		var links []link.Link
		var counts []click.Count
		for id := int64(1); id <= 60; id++ {
			l := sample(id)
			l.SpaceID, l.CreatedAt = 1+id%10/9, epoch.Add(time.Duration(id*7%5)*time.Second)
			l.Code = []string{"a", "B", "é", "_"}[id%4] + l.Code
			if id%2 == 0 {
				l.Details.Tags = []string{"even"}
			}
			if id%3 == 0 {
				l.ExternalID, counts = "third", append(counts, click.Count{LinkID: id, Clicks: id % 4})
			}
			links = append(links, l)
		}
		check(t, s.Write(t.Context(), adding(links...)))
		check(t, s.AddCounts(t.Context(), "j", 1, counts))
		clicks := must(s.Counts(t.Context(), []int64{3, 6, 9, 12, 15, 18, 21, 24, 27, 30, 33, 36, 39, 42, 45, 48, 51, 54, 57, 60}))

		for order, compare := range map[link.Order]func(a, b link.Link) int{
			link.ByCreation: func(a, b link.Link) int { return a.CreatedAt.Compare(b.CreatedAt) },
			link.ByCode:     func(a, b link.Link) int { return cmp.Compare(a.Code, b.Code) },
			link.ByClicks:   func(a, b link.Link) int { return cmp.Compare(clicks[a.ID].Clicks, clicks[b.ID].Clicks) },
		} {
			for _, scan := range []link.Scan{
				{}, {Descending: true}, {Index: link.Index{Tag: "even"}}, {Index: link.Index{ExternalID: "third"}},
				{Index: link.Index{Tag: "even", ExternalID: "third"}, Descending: true},
			} {
				want := slices.DeleteFunc(slices.Clone(links), func(l link.Link) bool {
					return l.SpaceID != 1 || scan.Tag != "" && l.ID%2 != 0 || scan.ExternalID != "" && l.ID%3 != 0
				})
				slices.SortStableFunc(want, compare)
				if scan.Descending {
					slices.Reverse(want)
				}
				scan.SpaceID, scan.Order, scan.Limit = 1, order, 7
				var got []link.Link
				for batch := must(s.ScanLinks(t.Context(), scan)); len(batch) > 0; batch = must(s.ScanLinks(t.Context(), scan)) {
					for _, found := range batch {
						got, scan.After = append(got, found.Link), found.Position
					}
				}
				if !reflect.DeepEqual(got, want) {
					t.Errorf("%+v gave %d links out of order, or not the %d wanted", scan, len(got), len(want))
				}
			}
		}
	})
}

func TestEachCodeReadsPastOneBatch(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s := db.Open(t)
		var links []link.Link
		for id := range int64(9000) {
			links = append(links, sample(id+1))
		}
		check(t, s.Write(t.Context(), adding(links...)))
		seen := map[string]bool{}
		check(t, s.EachCode(t.Context(), func(_ int64, folded string) { seen[folded] = true }))
		if len(seen) != len(links) {
			t.Errorf("saw %d codes", len(seen))
		}
	})
}

func TestCountsAreAddedOncePerPosition(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s := db.Open(t)
		first := []click.Count{{LinkID: 1, Clicks: 2, Bots: 1, LastAt: epoch}}
		check(t, s.AddCounts(t.Context(), "j", 10, first))
		check(t, s.AddCounts(t.Context(), "j", 10, first))
		check(t, s.AddCounts(t.Context(), "other", 5, []click.Count{{LinkID: 1, Bots: 4}, {LinkID: 2, Bots: 1}}))
		want := map[int64]click.Count{1: {LinkID: 1, Clicks: 2, Bots: 5, LastAt: epoch}, 2: {LinkID: 2, Bots: 1}}
		if got := must(s.Counts(t.Context(), []int64{1, 2, 3})); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v", got)
		}
		if to := must(s.CountedTo(t.Context(), "j")); to != 10 {
			t.Errorf("counted to %d", to)
		}
	})
}
