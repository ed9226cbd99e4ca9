package api_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// addEntry returns the route that removes the entry.
func addEntry(t *testing.T, s *apitest.Server, format string, values ...string) string {
	t.Helper()
	entry := apitest.Decode[client.BlocklistEntry](t, s.Call(t, "POST /blocklist", apitest.JSON(format, values...)), 201)
	return fmt.Sprint("DELETE /blocklist/", entry.ID)
}

func verdictOn(t *testing.T, s *apitest.Server, destination string) client.BlocklistVerdict {
	t.Helper()
	return apitest.Read[client.BlocklistVerdict](t, s, "/blocklist/check?url="+url.QueryEscape(destination))
}

func expectBlocked(t *testing.T, s *apitest.Server, blocked, free string) {
	t.Helper()
	for destination := range strings.FieldsSeq(blocked) {
		s.Call(t, "POST /links", apitest.JSON(`{"url": %s}`, destination)).Refuses(t, 422, "blocked")
	}
	for destination := range strings.FieldsSeq(free) {
		if v := verdictOn(t, s, destination); v.Blocked {
			t.Errorf("%s is blocked: %+v", destination, v)
		}
	}
}

func awaitCondition(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting for " + what)
		}
	}
}

func TestBlocklist(t *testing.T) {
	servers.Each(t, func(t *testing.T, database string) {
		s := apitest.Start(t, database, withDomains("two.example"))
		for _, test := range []struct {
			name string
			run  func(*testing.T, *apitest.Server)
		}{
			{"spellings", blockedSpellings}, {"entries", blocklistEntries}, {"existing links", blockedLinks},
			{"forwarding", blockedForwarding}, {"domains", blockedDomainPages},
		} {
			t.Run(test.name, func(t *testing.T) { test.run(t, s) })
		}
		if s.Shared() {
			peer := apitest.Start(t, database)
			s.Create(t, `{"url": "https://far.example", "code": "far"}`)
			peer.Visit(t, "/far").Has(t, 302)
			remove := addEntry(t, s, `{"host": "far.example"}`)
			awaitCondition(t, "the other node to block", func() bool { return peer.Visit(t, "/far").Status == 403 })
			peer.Call(t, remove, "").Has(t, 204)
			awaitCondition(t, "the first node to unblock", func() bool { return s.Visit(t, "/far").Status == 302 })
			peer.Stop()
		}
		s.Restart(func(settings *config.Settings) { settings.AllowOnly = true })
		addEntry(t, s, `{"host": "good.example", "action": "allow"}`)
		addEntry(t, s, `{"host": "bad.example", "action": "allow"}`)
		addEntry(t, s, `{"prefix": "https://docs.example/ours/", "action": "allow"}`)
		expectBlocked(t, s, `https://bad.example https://notgood.example https://good.example.com https://docs.example/ours/../theirs
			app://good.example mailto:a@good.example`, "https://www.good.example https://docs.example/ours/a")
		equal(t, "what blocks", verdictOn(t, s, "https://other.example").By, "allow_only")
		s.Visit(t, "/forwards").Has(t, 403)
	})
}

func blockedSpellings(t *testing.T, s *apitest.Server) {
	for _, entry := range []string{
		`{"host": "BAD.example."}`, `{"host": "0xc0000201"}`, `{"host": "2001:DB8:0::1"}`, `{"host": "bücher.example"}`,
		`{"prefix": "https://Forms.example/f/%62ad"}`, `{"pattern": "^https?://worse\\.example/.*\\.exe$"}`,
	} {
		s.Call(t, "POST /blocklist", entry).Has(t, 201)
	}
	expectBlocked(t, s, `bad.example HTTP://BAD.EXAMPLE https://bad.example./ https://bad.example:8443 https://a.b.bad.example
		https://%62ad%2Eexample https://ｂａｄ。example ftp://bad.example googlechrome://bad.example microsoft-edge:https://bad.example
		http://192.0.2.1 http://3221225985 http://0300.0.2.1 http://192.0.513 http://１９２.0.2.1. http://[::ffff:192.0.2.1]
		http://[2001:db8::0:1]:80 https://xn--bcher-kva.example https://BÜCHER.example
		http://FORMS.example.:81/f/bad https://forms.example/x/../f/./%62%61d?a https://forms.example/x/%2e%2e\f//bad/more
		https://ＷORSE.example.:444/a.%65xe https://worse.example/a.EXE?x#y`,
		`https://notbad.example https://bad.example.com https://example.com/bad.example http://192.0.2.10 https://forms.example/f/good
		https://forms.example/f/bad/../good https://worse.example/a.exe.txt`)
	for field, body := range map[string]string{
		"rules.0.url":    `"rules": [{"when": {"country": ["DE"]}, "url": "https://bad.example"}]`,
		"variants.1.url": `"variants": [{"name": "a", "weight": 1, "url": "example.com"}, {"name": "b", "weight": 1, "url": "bad.example"}]`,
		"expired_url":    `"expired_url": "https://bad.example"`,
	} {
		s.Call(t, "POST /links", `{"url": "example.com", `+body+"}").Refuses(t, 422, "blocked", field)
	}
	items := s.Bulk(t, `{"url": "bad.example"}`, `{"url": "example.com"}`)
	equal(t, "refusals in bulk", fmt.Sprint(items[0].Error.Code, " ", items[1].Error), "blocked <nil>")
}

func blocklistEntries(t *testing.T, s *apitest.Server) {
	for body, code := range map[string]string{
		`{}`: "host", `{"host": "a.example", "prefix": "a.example/"}`: "host", `{"host": "https://a.example/"}`: "host", `{"host": "*"}`: "host",
		`{"host": "a*.example"}`: "host", `{"prefix": "https://"}`: "prefix", `{"prefix": "a.example/#x"}`: "prefix",
		`{"prefix": "a.example/` + strings.Repeat("a", 2048) + `"}`: "prefix", `{"pattern": "("}`: "pattern", `{"pattern": "a|"}`: "pattern",
		`{"pattern": "` + strings.Repeat("a", 1025) + `"}`: "pattern", `{"host": "a.example", "action": "warn"}`: "action",
		`{"host": "a.example", "reason": "\u0000"}`: "reason",
	} {
		s.Call(t, "POST /blocklist", body).Refuses(t, 422, "invalid_"+code)
	}
	const body = `{"host": "twice.example", "reason": "spam"}`
	first := apitest.Decode[client.BlocklistEntry](t, s.Call(t, "POST /blocklist", body, "Idempotency-Key: k"), 201)
	equal(t, "the repeated entry", apitest.Decode[client.BlocklistEntry](t, s.Call(t, "POST /blocklist", body, "Idempotency-Key: k"), 201), first)
	equal(t, "the same entry", apitest.Decode[client.BlocklistEntry](t, s.Call(t, "POST /blocklist", `{"host": "*.Twice.example"}`), 200), first)
	equal(t, "the verdict", verdictOn(t, s, "A.twice.example:81"), client.BlocklistVerdict{
		URL: "https://a.twice.example/", Blocked: true, By: "entry", BlocklistTarget: first.BlocklistTarget, Entry: first.ID, Reason: "spam",
	})
	all := apitest.All[client.BlocklistEntry](t, s, "/blocklist?limit=2")
	equal(t, "the last entry", all[len(all)-1], first)
	s.Call(t, fmt.Sprint("DELETE /blocklist/", first.ID), "").Has(t, 204)
	s.Call(t, fmt.Sprint("DELETE /blocklist/", first.ID), "").Refuses(t, 404, "entry_not_found")
	expectBlocked(t, s, "", "twice.example")
}

func blockedLinks(t *testing.T, s *apitest.Server) {
	const turned = "https://turned.example/"
	for code, more := range map[string]string{"plain": "", "limited": `, "max_clicks": 2`, "mended": "", "gone": ""} {
		s.Create(t, `{"url": %s, "code": %s`+more+"}", turned, code)
	}
	s.Create(t, `{"url": "example.com", "code": "fallback", "expired_url": %s}`, turned)
	s.Visit(t, "/plain").LeadsTo(t, turned)
	remove := addEntry(t, s, `{"host": "turned.example"}`)
	for _, path := range []string{"/plain", "/plain+", "/PLAIN", "/limited", "/fallback"} {
		if answer := s.Visit(t, path); answer.Status != 403 || strings.Contains(answer.String()+answer.Body, "turned.example") {
			t.Error(answer)
		}
	}
	shown := s.Get(t, "fallback")
	equal(t, "the status", fmt.Sprint(shown.Status, shown.Warnings), "blocked[expired_url: "+turned+" is blocked on this server]")
	equal(t, "blocked links", len(s.List(t, "status=blocked")), 5)
	equal(t, "the explanation", apitest.Read[client.Explanation](t, s, "/links/plain/explain").URL == nil, true)

	s.Edit(t, "mended", `{"url": %s, "paused": true}`, turned)
	s.Call(t, "PATCH /links/mended", `{"url": "https://turned.example/other"}`).Refuses(t, 422, "blocked")
	equal(t, "the status", s.Edit(t, "mended", `{"url": "example.com", "paused": false}`).Status, "active")
	s.Visit(t, "/mended").Has(t, 302)
	s.Call(t, "POST /links/mended/restore", `{"revision": 1}`).Refuses(t, 422, "blocked")
	job := runJob(t, s, `{"filter": {"q": "mended"}, "edit": {"expired_url": "https://turned.example"}}`)
	equal(t, "links that the job refused", job.Refused, 1)
	s.Delete(t, "gone")
	s.Call(t, "POST /links/gone/restore", `{}`).Refuses(t, 422, "blocked")

	s.Call(t, remove, "").Has(t, 204)
	s.Visit(t, "/plain").LeadsTo(t, turned)
	equal(t, "clicks", s.Stats(t, "code=plain").Clicks, 2)
	equal(t, "clicks left", *apitest.Read[client.Link](t, s, "/links/limited").ClicksLeft, 2)
}

func blockedForwarding(t *testing.T, s *apitest.Server) {
	s.Create(t, `{"url": "https://forms.example/f", "code": "forwards", "forward_path": true, "max_clicks": 9}`)
	s.Create(t, `{"url": "https://out.example/go", "code": "asks"}`)
	addEntry(t, s, `{"prefix": "out.example/go?to=evil"}`)
	s.Visit(t, "/forwards/good").LeadsTo(t, "https://forms.example/f/good")
	s.Visit(t, "/asks?to=good").LeadsTo(t, "https://out.example/go?to=good")
	for _, path := range []string{"/forwards/bad", "/forwards/./%62ad", "/asks?to=%65vil", "/asks+?to=evil"} {
		s.Visit(t, path).Has(t, 403)
	}
	equal(t, "clicks left", *apitest.Read[client.Link](t, s, "/links/forwards").ClicksLeft, 8)
}

func blockedDomainPages(t *testing.T, s *apitest.Server) {
	s.Call(t, "PATCH /domains/two.example", `{"root": {"url": "bad.example"}}`).Refuses(t, 422, "blocked", "root")
	s.Call(t, "PATCH /domains/two.example", `{"not_found": {"url": "https://lost.example"}}`).Has(t, 200)
	s.Visit(t, "/none", "Host: two.example").LeadsTo(t, "https://lost.example")
	addEntry(t, s, `{"host": "lost.example"}`)
	s.Visit(t, "/none", "Host: two.example").Has(t, 404)
}
