package api_test

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestExactHitsComeFirstAndOnce(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		s.Bulk(t,
			`{"code": "example.org", "url": "example.org/all", "tags": ["example.org"], "external_id": "example.org"}`,
			`{"code": "id", "url": "example.com", "external_id": "example.org", "tags": ["example.org"]}`,
			`{"code": "tag", "url": "example.org", "tags": ["example.org"]}`,
			`{"code": "host", "url": "https://EXAMPLE.org:8443/a"}`,
			`{"code": "archived", "url": "example.org", "archived": true}`,
			`{"code": "below", "url": "www.example.org"}`,
			`{"code": "title", "url": "bücher.example", "title": "On example.org, with an id"}`)
		s.Edit(t, "id", `{"code": "renamed"}`)
		for query, want := range map[string]string{
			"q=example.org&sort=relevance":                     "example.org renamed tag host title below",
			"q=example.org":                                    "title below host tag renamed example.org",
			"q=example.org&status=all&sort=relevance":          "example.org renamed tag archived host title below",
			"q=example.org&tag=example.org&sort=relevance":     "tag renamed example.org",
			"q=ID&sort=relevance":                              "renamed title",
			"sort=relevance&q=" + url.QueryEscape(s.URL+"/id"): "renamed",
			"host=Example.ORG":                                 "host tag example.org", "host=https://example.org/&sort=code": "example.org host tag", "host=b%C3%BCcher.example": "title",
			"sort=relevance": "title below host tag renamed example.org", "host=org": "", "code=id": "renamed", "code=renamed": "renamed", "code=ID": "", "code=tag&host=example.com": "",
		} {
			for _, limit := range []string{"1", "2", "100"} {
				equal(t, query+" by "+limit, codesOf(s.List(t, query+"&limit="+limit)), want)
			}
		}
		s.Call(t, "GET /links?host=example.org/path", "").Refuses(t, 422, "invalid_host", "example.org/path")
		for _, stage := range []int{-1, 6} {
			forged := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"stage": %d}`, stage))
			s.Call(t, "GET /links?q=a&sort=relevance&cursor="+forged, "").Refuses(t, 422, "invalid_cursor")
		}

		runJob(t, s, `{"filter": {"host": "example.org"}, "edit": {"url": "example.net", "paused": true, "source": "print"}}`)
		s.Delete(t, "host")
		for query, want := range map[string]string{
			"host=example.org": "", "host=example.net": "tag example.org", "status=paused": "tag example.org", "source=print": "tag example.org",
			"status=deleted&host=example.net&sort=clicks": "host", "status=deleted&code=host": "host", "status=archived": "archived",
		} {
			equal(t, query+" after edits", codesOf(s.List(t, query)), want)
		}
	})
}

func TestExpiringLinks(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		in := func(days int) string { return time.Now().AddDate(0, 0, days).Format(time.RFC3339) }
		for code, days := range map[string]int{"soon": 29, "later": 31, "far": 300, "unused": 5, "paused": 5, "erased": 5, "extended": 5} {
			s.Create(t, `{"url": %s, "code": %s, "expires_at": %s}`, site, code, in(days))
			if code != "unused" {
				s.Visit(t, "/"+code).Has(t, 302)
			}
		}
		equal(t, "once clicked", codesOf(s.List(t, "expiring=true&sort=clicks&q=soon")), "soon")
		s.Edit(t, "paused", `{"paused": true}`)
		s.Edit(t, "extended", `{"expires_at": null}`)
		s.Edit(t, "far", `{"expires_at": %s}`, in(2))
		s.Call(t, "DELETE /links/erased/clicks", "").Has(t, 204)
		equal(t, "after edits", codesOf(s.List(t, "expiring=true&sort=code&limit=1")), "far soon")
		equal(t, "by another index", codesOf(s.List(t, "expiring=true&code=unused")), "")
		clicks := column(s.List(t, "sort=clicks&limit=2"), func(l apitest.Link) int64 { return l.Clicks })
		equal(t, "clicks in their order", clicks, []int64{0, 0, 1, 1, 1, 1, 1})
	})
}
