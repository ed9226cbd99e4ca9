package housekeeping_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func idleAfter(period time.Duration) func(*config.Settings) {
	return func(s *config.Settings) { s.ArchiveIdleAfter = period }
}

func codes(t *testing.T, s *apitest.Server, query string) string {
	t.Helper()
	var found []string
	for _, l := range s.List(t, "sort=code&limit=2&"+query) {
		found = append(found, l.Code)
	}
	return strings.Join(found, " ")
}

// chillAll leaves a server that has every link cold, none of them cached, and that moves no more.
func chillAll(t *testing.T, s *apitest.Server) {
	t.Helper()
	s.Restart(idleAfter(50 * time.Millisecond))
	testkit.Until(t, "all links are cold", func() bool { return codes(t, s, "cold=true") == codes(t, s, "") })
	s.Restart(idleAfter(0))
}

func TestColdLinksWorkAsBefore(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		create := func(code string) apitest.Link {
			return s.Create(t, `{"code": %s, "url": %s, "external_id": %[1]s, "tags": ["print", %[1]s], "expires_at": null}`, code, "https://example.com/"+code)
		}
		for _, code := range []string{"blocked", "bulk", "deleted", "edited", "poster", "quiet"} {
			create(code)
		}
		const hashed = `{"url": "https://example.com/hashed", "scheme": "hash"}`
		twin := s.Create(t, hashed)
		s.Visit(t, "/quiet").LeadsTo(t, "https://example.com/quiet")
		s.AwaitClicks(t)
		equal(t, "cold by default", codes(t, s, "cold=true"), "")
		reads := func() (answers []string) {
			for _, route := range []string{"/links", "/links?tag=print&sort=-clicks", "/links?q=post", "/links/poster", "/links/poster/history", "/tags", "/export", "/audit"} {
				a := s.Call(t, "GET "+route, "")
				a.Has(t, 200)
				answers = append(answers, a.Body)
			}
			for _, target := range []string{"/rest/v3/short-urls?orderBy=longUrl-ASC", "/yourls-api.php?action=stats&filter=top&limit=9&format=json&signature=" + s.Key} {
				a := s.Send(t, "GET", target, nil, "X-Api-Key: "+s.Key)
				a.Shows(t, 200, "poster")
				answers = append(answers, a.Body)
			}
			for i := range answers {
				// A restart changes the port.
				answers[i] = strings.ReplaceAll(answers[i], strings.TrimPrefix(s.URL, "http://"), "")
			}
			return answers
		}
		before := reads()
		chillAll(t, s)
		for i, after := range reads() {
			equal(t, fmt.Sprint("answer ", i), after, before[i])
		}
		equal(t, "clicks by tag", s.Stats(t, "tag=print").Clicks, 1)
		equal(t, "clicks by external ID", s.Stats(t, "external_id=quiet").Clicks, 1)
		s.Call(t, "POST /links", `{"code": "poster", "url": "https://example.org/"}`).Refuses(t, 409, "code_taken")
		again := s.Call(t, "POST /links", hashed)
		equal(t, "the hashed link", apitest.Decode[apitest.Link](t, again, 200).ID, twin.ID)
		s.Call(t, "POST /imports", s.Call(t, "GET /export", "").Body).Has(t, 200)
		equal(t, "links after an import of the export", len(s.List(t, "")), 7)
		s.Call(t, "POST /blocklist", `{"prefix": "https://example.com/blocked"}`).Has(t, 201)
		equal(t, "blocked", codes(t, s, "status=blocked"), "blocked")
		equal(t, "where a blocked link leads", s.Visit(t, "/blocked").Header.Get("Location"), "")

		s.Visit(t, "/poster").LeadsTo(t, "https://example.com/poster")
		s.AwaitClicks(t)
		s.List(t, "sort=clicks") // This saves the counts.
		s.Edit(t, "edited", `{"url": "https://example.com/new"}`)
		s.Visit(t, "/edited").LeadsTo(t, "https://example.com/new")
		s.Delete(t, "deleted")
		s.Visit(t, "/deleted").Has(t, 410)
		s.Call(t, "POST /jobs", `{"filter": {"tag": "bulk"}, "add_tags": ["done"]}`).Has(t, 201)
		testkit.Until(t, "the job has changed a cold link", func() bool { return codes(t, s, "tag=done") == "bulk" })
		equal(t, "still cold", codes(t, s, "cold=true&tag=print"), "blocked quiet")
		equal(t, "all", codes(t, s, "tag=print"), "blocked bulk edited poster quiet")
	})
}

func TestEachRegionMovesItsOwnLinks(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	network := servers.NewNetwork(t, 2)
	one := apitest.Start(t, "")
	// These have no record, so a newcomer gets them only from their rows.
	for _, code := range []string{"early", "edited"} {
		one.Create(t, `{"code": %s, "url": "https://example.com/old"}`, code)
	}
	one.Restart(apitest.InRegion(network, 1))
	one.Create(t, `{"code": "late", "url": "https://example.com/old"}`)
	chillAll(t, one)
	two := apitest.Start(t, "", apitest.InRegion(network, 2))
	equal(t, "the newcomer's links", codes(t, two, ""), "early edited late")
	equal(t, "the newcomer's cold links", codes(t, two, "cold=true"), "")

	two.Edit(t, "edited", `{"url": "https://example.com/new"}`)
	testkit.Until(t, "the edit has arrived", func() bool { return one.Get(t, "edited").URL == "https://example.com/new" })
	checked := one.Call(t, "POST /regions/check", "")
	checked.Shows(t, 200, `"summary"`)
	if regexp.MustCompile(`"(differing_rows|differing_buckets|repaired)":[^0]`).MatchString(checked.Body) {
		t.Errorf("the regions differ: %s", checked.Body)
	}
	equal(t, "cold in region 1", codes(t, one, "cold=true"), "early late")
	one.Visit(t, "/edited").LeadsTo(t, "https://example.com/new")
	one.Visit(t, "/early").LeadsTo(t, "https://example.com/old")
}
