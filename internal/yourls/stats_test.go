package yourls_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestStats(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		clicks := map[string]int{"a": 2, "b": 3, "gone": 4, "d": 1}
		for _, code := range []string{"a", "b", "gone", "c", "d"} {
			s.Create(t, `{"url": %s, "code": %s}`, site+code, code)
			for range clicks[code] {
				s.Visit(t, "/"+code).Has(t, 302)
			}
		}
		s.AwaitClicks(t)
		s.Delete(t, "gone")
		s.Edit(t, "c", `{"archived": true}`)

		has(t, ask(t, s, "db-stats"), 200, `db-stats={"total_links":4,"total_clicks":6}`, `statusCode="200"`)
		has(t, ask(t, s, "url-stats", "shorturl", "b"), 200, "link.clicks=3")
		has(t, ask(t, s, "stats"), 200, "links=", "stats.total_links=4")
		has(t, ask(t, s, "stats", "limit", "1", "start", "1"), 200, "links.link_1.clicks=2", "links.link_2=")
		for _, c := range [][4]string{
			{"", "9", "", "b a d c"}, {"top", "2", "1", "a d"}, {"bottom", "3", "0", "c d a"}, {"last", "99999999", "", "d c b a"},
			{"last", "2", "3", "a"}, {"last", "2", "4", ""}, {"top", "2", "9223372036854775807", ""},
		} {
			equal(t, fmt.Sprint(c), strings.Join(listed(t, s, "filter", c[0], "limit", c[1], "start", c[2]), " "), c[3])
		}
		orders := map[string]bool{}
		for range 12 {
			drawn := listed(t, s, "filter", "rand", "limit", "9")
			orders[fmt.Sprint(drawn)] = true
			equal(t, "the links drawn", fmt.Sprint(slices.Sorted(slices.Values(drawn))), "[a b c d]")
		}
		equal(t, "the draws differ", len(orders) > 1, true)
		has(t, ask(t, s, "stats", "limit", "ten"), 400, `message="limit must be`)
		has(t, ask(t, s, "stats", "start", "-1"), 400, `message="start must be`)
	})
}

func TestPagingThroughALargeSpace(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	const count = 10_500
	var want []string
	for batch := range count / 500 {
		links := make([]string, 500)
		for i := range links {
			want = append(want, fmt.Sprint(batch*500+i))
			links[i] = apitest.JSON(`{"url": %s}`, site+want[len(want)-1])
		}
		s.Bulk(t, links...)
	}
	slices.Reverse(want)
	page := func(s *apitest.Server, start, limit int) []string {
		return listed(t, s, "filter", "last", "start", fmt.Sprint(start), "limit", fmt.Sprint(limit))
	}
	got := slices.Concat(page(s, 0, 9000), page(s, 9000, 1200))
	s.Create(t, `{"url": %s}`, site+"newest")
	equal(t, "all links, once each", slices.Equal(append(got, page(s, 10_200, 1000)...), want), true)
	equal(t, "another key's page, counted anew", fmt.Sprint(page(s.WithKey(t, `{}`), 10_200, 1)), fmt.Sprint(want[10_199:10_200]))
	has(t, ask(t, s, "db-stats"), 200, fmt.Sprint("db-stats.total_links=", count))
}
