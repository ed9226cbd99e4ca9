package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

type missed struct {
	Path, Kind, Referrer string
	Count                int64
	FirstSeen            time.Time `json:"first_seen"`
	LastSeen             time.Time `json:"last_seen"`
}

func TestMisses(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		list := func(query string) []string {
			return column(apitest.All[missed](t, s, "/misses?"+query), func(m missed) string {
				return strings.TrimSpace(fmt.Sprintln(m.Count, m.Kind, m.Path, m.Referrer))
			})
		}
		s.Create(t, `{"url": %s, "code": "known"}`, site)
		s.Visit(t, "/go/known").Has(t, 302)
		s.Visit(t, "/go/caf%C3%A9?secret=query", "Referer: https://first.example/").Has(t, 404)
		s.Visit(t, "/cafe%CC%81", "Referer: https://News.Example/secret-page", "X-Forwarded-For: 203.0.113.77").Has(t, 404)
		s.Restart()
		for _, target := range []string{"/go/caf%C3%A9", "/", "/go/", "/a%00b", "/a%FFb", "/" + strings.Repeat("%E6%98%A5", 2000)} {
			s.Visit(t, target)
		}
		s.Visit(t, "/elsewhere", "Host: two.example")
		s.Visit(t, "/prefetched", "Sec-Purpose: prefetch")
		s.Send(t, http.MethodHead, "/headed", nil)

		equal(t, "misses", list("limit=2"), []string{
			"3 unknown_code /café news.example", "2 root /",
			"1 unknown_code /a%FFb", "1 unknown_code /a\ufffdb", "1 unknown_code /" + strings.Repeat("春", 85),
		})
		first := apitest.All[missed](t, s, "/misses")[0]
		equal(t, "first seen before last", !first.FirstSeen.IsZero() && first.FirstSeen.Before(first.LastSeen), true)
		equal(t, "clicks", s.Stats(t, "").Clicks, 1)
		inNoFile(t, s.Data, "203.0.113.77", "secret=query", "secret-page")

		s.Visit(t, "/unsaved")
		s.Call(t, "DELETE /misses", "").Has(t, 204)
		equal(t, "after clearing", list(""), nil)
		equal(t, "the other domain", list("domain=two.example"), []string{"1 unknown_code /elsewhere"})
		s.Call(t, "GET /misses?domain=three.example", "").Refuses(t, 422, "unknown_domain")
		s.Call(t, "GET /misses?cursor=x", "").Refuses(t, 422, "invalid_cursor")
	}, withBaseURL("https://sho.example/go"), withDomains("two.example"))
}
