package integration_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func setTotal(t *testing.T, s *apitest.Server, l apitest.Link, visits, bots int64) {
	t.Helper()
	must(t, s.Statistics().Store.RaiseLogged(t.Context(), []click.Imported{{LinkID: l.ID, SpaceID: l.Space, Visits: visits, Bots: bots}}))
}

func TestUndatedTotalsCountOnlyForAllTime(t *testing.T) {
	t.Parallel()
	apitest.RunWithWarehouses(t, func(t *testing.T, s *apitest.Server) {
		s.Register(t, `{"handle": "other"}`)
		a, b := s.Create(t, `{"url": "https://example.com/", "code": "a", "tags": ["print"]}`), create(t, s, "b")
		setTotal(t, s, a, 10, 3)
		setTotal(t, s, b, 1, 0)
		setTotal(t, s, s.Create(t, `{"url": "https://example.com/", "code": "two", "domain": "two.example"}`), 20, 0)
		setTotal(t, s, s.Create(t, `{"url": "https://example.com/", "space": "other"}`), 500, 0)
		for n := range int64(6) {
			setTotal(t, s, create(t, s, fmt.Sprint("n", n)), n+1, 0)
		}
		bot := visit(a, 3, 1)
		bot.UserAgent = "curl/8"
		bring(t, s, 6, visit(a, 1, 1), visit(a, 2, 1), bot, visit(b, 1, 1), visit(b, 2, 1), visit(b, 3, 1))
		expectClicks(t, s, a, 7)
		expectClicks(t, s, b, 3)

		// Each has clicks, undated, bots, undated bots and rows.
		for query, want := range map[string]string{
			"": "51 46 3 2 ", "tag=print": "7 5 3 2 ", "tag=none": "0 0 0 0 ", "code=b": "3 0 0 0 ", "space=other": "500 500 0 0 ",
			"from=2020-01-01": "5 0 1 0 ", "to=2030-01-01": "5 0 1 0 ", "browser=Chrome": "5 0 0 0 ", "unknown=city": "5 0 1 0 ",
			"domain=two.example&group_by=domain": "20 20 0 0 two.example=20", "group_by=device": "51 46 3 2 =46 desktop=5",
			"group_by=city": "51 46 3 2 =51", "group_by=day&domain=two.example": "20 20 0 0 ", "code=a&group_by=link": "7 5 3 2 a=7",
		} {
			r := ask(t, s, query)
			equal(t, query, fmt.Sprintf("%d %d %d %d %s", r.Clicks, r.Undated, r.Bots, r.UndatedBots, rows(r)), want)
		}
		equal(t, "the undated of the unknown", ask(t, s, "group_by=city").Rows[0].Undated, 46)
		equal(t, "the first month", ask(t, s, "group_by=month").Rows[0].Clicks, 5)

		var paged []string
		for cursor, more := "", true; more; more = cursor != "" {
			r := ask(t, s, "group_by=link&limit=1&cursor="+cursor)
			paged, cursor = append(paged, fmt.Sprint(rows(r), "/", r.Rows[0].Undated)), r.NextCursor
		}
		equal(t, "pages of links", strings.Join(paged, " "), "two=20/20 a=7/5 n5=6/6 n4=5/5 n3=4/4 b=3/0 n2=3/3 n1=2/2 n0=1/1")
	}, func(c *config.Settings) { c.Domains = []string{"two.example"} })
}
