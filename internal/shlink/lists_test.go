package shlink_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestListsOnEveryEngine(t *testing.T) {
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		s.Bulk(t,
			`{"code": "a", "url": "https://example.com/3", "title": "Über", "tags": ["x"], "max_clicks": 2}`,
			`{"code": "b", "url": "https://example.com/2", "title": "Beta", "tags": ["x", "y"]}`,
			`{"code": "c", "url": "https://example.com/1", "expires_at": "2020-01-01T00:00:00Z"}`,
			`{"code": "gone", "url": "https://example.com/0", "tags": ["x", "z"]}`)
		s.Delete(t, "gone")
		s.Visit(t, "/a")
		s.Visit(t, "/a")
		for range 3 {
			s.Visit(t, "/b", "User-Agent: Googlebot/2.1")
		}
		s.AwaitClicks(t)
		for query, want := range map[string]string{
			"": "cba/3", "itemsPerPage=2": "cb/3", "itemsPerPage=2&page=2": "a/3", "page=9223372036854775807": "/3",
			"orderBy=longUrl": "cba/3", "orderBy=title-DESC": "abc/3", "orderBy=shortCode&itemsPerPage=1": "a/3",
			"orderBy=visits-DESC": "bac/3", "orderBy=nonBotVisits-DESC": "acb/3", "orderBy=nonBotVisits&tags[]=x": "ba/2",
			"tags[]=x&tags[]=y": "ba/2", "tags[]=x&tags[]=y&tagsMode=all": "b/1", "excludeTags[]=x&excludeTags[]=y": "c/1",
			"excludeTags[]=x&excludeTags[]=y&excludeTagsMode=all": "ca/2", "excludeMaxVisitsReached=true": "cb/2",
			"excludePastValidUntil=true": "ba/2", "searchTerm=%C3%BCBER": "a/1", "searchTerm=%25": "/0", "domain=unknown.example": "/0",
			"searchTerm=example&orderBy=visits&itemsPerPage=1&page=2": "a/3", "domain=DEFAULT&startDate=2020-01-01&endDate=9999-01-01": "cba/3",
		} {
			items, total := listed(t, s, "/short-urls?"+query)
			var codes string
			for _, i := range items {
				codes += i.ShortCode
			}
			if got := fmt.Sprint(codes, "/", total); got != want {
				t.Errorf("%s gave %s; want %s", query, got, want)
			}
		}
		const x = `{"tag":"x","shortUrlsCount":2,"visitsSummary":{"total":5,"nonBots":2,"bots":3}}`
		const y = `{"tag":"y","shortUrlsCount":1,"visitsSummary":{"total":3,"nonBots":0,"bots":3}}`
		for order, want := range map[string]string{"tag": x + "," + y, "shortUrlsCount-ASC": y + "," + x, "visits": y + "," + x, "nonBotVisits-DESC": x + "," + y} {
			holds(t, rest(t, s, "GET /tags/stats?orderBy="+order, ""), "["+want+"]")
		}
		holds(t, rest(t, s, "GET /tags?orderBy=tag-DESC", ""), `["y","x"]`)
		holds(t, rest(t, s, "GET /tags?searchTerm=Y", ""), `["y"]`)
		holds(t, rest(t, s, "GET /tags?page=2&itemsPerPage=1", ""), `["y"]`, `"pagesCount":2`)
	})
}

func TestLongListsAreWhole(t *testing.T) {
	const links, visits, size = 300, 2600, 700
	s := apitest.Start(t, "")
	s.Bulk(t, slices.Repeat([]string{`{"url": "https://example.com/", "tags": ["old"]}`}, links)...)
	rest(t, s, "PUT /tags", `{"oldName": "old", "newName": "new"}`).Has(t, 204)
	items, total := listed(t, s, "/short-urls?itemsPerPage=-1&tags[]=new")
	if len(items) != links || total != links {
		t.Fatalf("%d of %d links have the new tag; want %d", len(items), total, links)
	}
	for i := range visits {
		s.Visit(t, "/"+items[0].ShortCode, fmt.Sprint("Referer: https://example.org/", i))
	}
	s.AwaitClicks(t)
	all, total := listed(t, s, "/tags/new/visits")
	if len(all) != visits || total != visits || !strings.HasSuffix(all[visits-1].Referer, "/0") {
		t.Fatalf("there are %d of %d visits; want %d, the oldest last", len(all), total, visits)
	}
	var paged []item
	for number := 1; number <= visits/size+2; number++ {
		items, _ := listed(t, s, fmt.Sprintf("/visits/non-orphan?itemsPerPage=%d&page=%d", size, number))
		paged = append(paged, items...)
	}
	if !slices.Equal(paged, all) {
		t.Errorf("the pages have %d visits, which are not the %d of the whole list", len(paged), len(all))
	}
}
