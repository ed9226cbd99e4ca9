package api_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func explain(t *testing.T, s *apitest.Server, code, query string) client.Explanation {
	t.Helper()
	return apitest.Decode[client.Explanation](t, s.Call(t, "GET /links/"+code+"/explain?"+query, ""), 200)
}

func TestRulesAndVariants(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	s.Watch = readDocument(t, s).watch
	const variants = `"variants": [{"name": "a", "url": "example.org/a", "weight": %d}, {"name": "b", "url": "example.org/b", "weight": %d}]`

	t.Run("the first rule that matches wins, as explained", func(t *testing.T) {
		smart(t, s, "app", `"rules": [
			{"when": {"os": ["iOS"], "country": ["DE", "AT"]}, "url": "example.org/ios-de"},
			{"when": {"device": ["mobile"]}, "url": "example.org/mobile"},
			{"when": {"language": ["pt"], "referrer": ["news.example"]}, "url": "example.org/pt"},
			{"when": {"address": ["203.0.113.*"], "query": {"x": ["1"]}}, "url": "example.org/office"}]`)
		desktop := "User-Agent: " + apitest.Chrome
		for _, c := range []struct{ agent, address, language, referrer, query, want string }{
			{iPhone, inGermanyV6, "", "", "", other + "ios-de"},
			{iPhone, inJapan, "pt", "https://news.example/", "a=1", other + "mobile?a=1"},
			{desktop, inGermany, "pt-BR,en;q=0.8", "https://www.news.example/x", "", other + "pt"},
			{desktop, inGermany, "en,pt;q=0.8", "https://news.example/", "", hidden},
			{desktop, "203.0.113.9", "", "", "qr&x=1", other + "office?x=1"},
			{desktop, "203.0.114.9", "", "", "x=1", hidden + "?x=1"},
		} {
			s.Visit(t, "/app?"+c.query, c.agent, "X-Forwarded-For: "+c.address, "Accept-Language: "+c.language, "Referer: "+c.referrer).LeadsTo(t, c.want)
			equal(t, "explained", *explain(t, s, "app", url.Values{
				"user_agent": {strings.TrimPrefix(c.agent, "User-Agent: ")}, "address": {c.address},
				"language": {c.language}, "referrer": {c.referrer}, "query": {c.query},
			}.Encode()).URL, c.want)
		}
		e := explain(t, s, "app", "os=ios&device=mobile&country=fr")
		equal(t, "rule", *e.Rule, 1)
		equal(t, "reason", e.Reason, "rules.1 is the first rule that matches: device is mobile")
		equal(t, "the first rule", e.Rules[0], client.RuleOutcome{Reason: "country is FR, but the rule wants DE or AT"})
		equal(t, "after the expiry", explain(t, s, "app", "at=2999-01-01T00:00:00Z").URL, nil)
		for _, field := range []string{"os", "country", "address", "at", "path"} {
			s.Call(t, "GET /links/app/explain?"+field+"=nonsense", "").Refuses(t, 422, "invalid_"+field)
		}
		equal(t, "clicks, without the questions", s.Stats(t, "code=app").Clicks, 6)
	})
	t.Run("a city needs a database", func(t *testing.T) {
		warnings := s.Edit(t, "app", `{"rules": [{"when": {"city": ["Berlin"]}, "url": "example.org"}]}`).Warnings
		if len(warnings) != 1 || !strings.Contains(warnings[0], "--geoip") {
			t.Errorf("warnings %q", warnings)
		}
	})

	const visitors = 200
	draw := func(code string) (got [visitors]string, counts map[string]int64) {
		counts = map[string]int64{}
		for i := range got {
			got[i] = strings.TrimPrefix(s.Visit(t, "/"+code, fmt.Sprint("X-Forwarded-For: 198.51.100.", i)).Header.Get("Location"), other)
			counts[got[i]]++
		}
		return got, counts
	}
	t.Run("variants stick, and roll out", func(t *testing.T) {
		smart(t, s, "ab", fmt.Sprintf(variants, 70, 30))
		first, counts := draw("ab")
		if counts["a"]+counts["b"] != visitors || counts["b"] == 0 || counts["b"] >= counts["a"] {
			t.Errorf("70:30 gave %v", counts)
		}
		equal(t, "clicks of b", s.Stats(t, "code=ab&variant=b").Clicks, counts["b"])
		explained := explain(t, s, "ab", "address=198.51.100.7&user_agent="+url.QueryEscape(apitest.Chrome))
		equal(t, "explained", *explained.Variant, first[7])
		s.Restart()
		again, _ := draw("ab")
		equal(t, "after a restart", again, first)

		s.Call(t, "PATCH /links/ab", "{"+fmt.Sprintf(variants, 70, 200)+"}").Has(t, 200)
		raised, more := draw("ab")
		for i := range first {
			if first[i] == "b" && raised[i] != "b" || more["b"] <= counts["b"] {
				t.Fatalf("raising b took visitor %d from %s to %s, and gave %v", i, first[i], raised[i], more)
			}
		}
	})
	t.Run("one recipient gets one variant", func(t *testing.T) {
		smart(t, s, "letter", fmt.Sprintf(variants, 1, 1)+`, "external_id": "42"`)
		if _, counts := draw("letter"); counts["a"] != visitors && counts["b"] != visitors {
			t.Errorf("got %v", counts)
		}
	})
}
