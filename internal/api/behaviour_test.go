package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestBehaviour(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	s.Watch = readDocument(t, s).watch
	for name, test := range map[string]func(*testing.T, *apitest.Server){
		"dates": datesAndFallback, "pause and archive": pauseAndArchive, "status and CDN": statusAndCDN, "paths": pathForwarding,
		"previews": previews, "UTM fields": utmFields, "scans": scans, "refusals": behaviourRefusals,
	} {
		t.Run(name, func(t *testing.T) { test(t, s) })
	}
}

func datesAndFallback(t *testing.T, s *apitest.Server) {
	smart(t, s, "launch", `"starts_at": "2090-01-01T00:00:00Z", "expired_url": "example.org/late"`)
	made := read(t, s, "launch")
	equal(t, "status", made.Status, "scheduled")
	equal(t, "the default expiry, from the start", *made.ExpiresAt, time.Date(2091, 1, 1, 0, 0, 0, 0, time.UTC))
	for _, path := range []string{"/launch", "/launch+"} {
		withholds(t, s.Visit(t, path), 404, "no such link")
	}
	s.Call(t, "PATCH /links/launch", `{"expires_at": "2089-01-01T00:00:00Z"}`).Refuses(t, 422, "invalid_starts_at", "never work")
	s.Edit(t, "launch", `{"starts_at": "2020-01-01T00:00:00Z"}`)
	s.Visit(t, "/launch").LeadsTo(t, hidden)
	s.Edit(t, "launch", `{"expires_at": "2019-01-01T00:00:00Z"}`)
	s.Visit(t, "/launch").LeadsTo(t, other+"late")
	s.Edit(t, "launch", `{"expired_url": null}`)
	withholds(t, s.Visit(t, "/launch"), 410, "expired")
}

func pauseAndArchive(t *testing.T, s *apitest.Server) {
	smart(t, s, "rest", `"paused": true, "tags": ["shelf"], "expired_url": "example.org"`)
	withholds(t, s.Visit(t, "/rest"), 404, "paused")
	equal(t, "paused", codesOf(s.List(t, "tag=shelf&status=paused")), "rest")
	equal(t, "status", s.Edit(t, "rest", `{"paused": false, "archived": true}`).Status, "archived")
	s.Visit(t, "/rest").LeadsTo(t, hidden)
	for status, want := range map[string]string{"": "", "active": "", "archived": "rest", "all": "rest", "deleted": ""} {
		equal(t, "listed with status="+status, codesOf(s.List(t, "tag=shelf&status="+status)), want)
	}
}

func statusAndCDN(t *testing.T, s *apitest.Server) {
	for i, c := range []struct {
		fields, cache string
		status, post  int
	}{
		{`"redirect_status": 302`, "no-store", 302, 405},
		{`"redirect_status": 301`, "private, max-age=90", 301, 405},
		{`"redirect_status": 307`, "no-store", 307, 307},
		{`"redirect_status": 308, "cdn_seconds": 3600`, "public, max-age=90, s-maxage=3600", 308, 308},
		{`"cdn_seconds": 30`, "public, max-age=30, s-maxage=30", 302, 405},
		{`"redirect_status": 301, "max_clicks": 5`, "no-store, max-age=0", 301, 303},
	} {
		code := fmt.Sprint("status", i)
		smart(t, s, code, c.fields)
		answer := s.Visit(t, "/"+code)
		redirects(t, answer, c.status, hidden)
		equal(t, c.fields, answer.Header.Get("Cache-Control"), c.cache)
		submit(t, s, "/"+code, "a=1").Has(t, c.post)
	}
	soon := time.Now().Add(30 * time.Minute).Format(time.RFC3339)
	for _, field := range []string{
		`"expires_at": "` + soon + `"`, `"max_clicks": 1`, `"password": "p"`, `"private": true`,
		`"rules": [{"when": {"os": ["iOS"]}, "url": "example.org"}]`, `"variants": [{"name": "a", "url": "example.org", "weight": 1}]`,
	} {
		name, _, _ := strings.Cut(field[1:], `"`)
		s.Call(t, "POST /links", `{"url": "example.com", "cdn_seconds": 3600, `+field+`}`).Refuses(t, 422, "invalid_cdn_seconds", name)
		s.Call(t, "PATCH /links/status3", "{"+field+"}").Refuses(t, 422, "invalid_cdn_seconds", name)
	}
}

func pathForwarding(t *testing.T, s *apitest.Server) {
	s.Create(t, `{"url": %s, "code": "docs", "forward_path": true}`, site+"v2/?key=1#top")
	s.Create(t, `{"url": %s, "code": "docs/über", "forward_path": true}`, other[:len(other)-1])
	s.Bulk(t, coded("docs/Own"), coded("plain"))
	for path, want := range map[string]string{
		"/docs":                    site + "v2/?key=1#top",
		"/docs/a/b%2Fc%20d+?x=1":   site + "v2/a/b%2Fc%20d+?key=1&x=1#top",
		"/DOCS/A).":                site + "v2/A).?key=1#top",
		"/docs/%D6%D0":             site + "v2/%D6%D0?key=1#top",
		`/docs/\evil.example`:      site + "v2/%5Cevil.example?key=1#top",
		"/docs/Own":                site + "docs/Own",
		"/docs/own.":               site + "docs/Own",
		"/docs/%C3%BCber//a.b/@c/": other + "/a.b/@c/",
	} {
		s.Visit(t, path).LeadsTo(t, want)
	}
	for _, path := range []string{"/plain/more", "/docs/../admin", "/docs/a/%2e%2E/b", "/docs/..%2fadmin", "/docs/..;/admin"} {
		s.Visit(t, path).Has(t, 404)
	}

	neighbour := s.NewUser(t, "neighbour")
	neighbour.Register(t, `{"handle": "next-door"}`)
	const theirs = `{"url": "example.net", "space": "next-door", "code": %s}`
	for _, code := range []string{"docs/guide", "Docs/guide/intro"} {
		neighbour.Call(t, "POST /links", apitest.JSON(theirs, code)).Refuses(t, 409, "code_taken", "ocs/")
	}
	// What the neighbour had first stays theirs, in every spelling and after a deletion.
	for _, code := range []string{"shop/sale", "shop/gone", "shop/tree"} {
		neighbour.Create(t, theirs, code)
	}
	neighbour.Edit(t, "shop%2Ftree", `{"forward_path": true}`)
	neighbour.Delete(t, "shop%2Fgone")
	neighbour.Delete(t, "shop%2Ftree")
	smart(t, s, "shop", `"forward_path": true`)
	s.Visit(t, "/shop/Sale).").LeadsTo(t, "https://example.net")
	s.Visit(t, "/shop/sales").LeadsTo(t, hidden+"/sales")
	for path, status := range map[string]int{"/shop/sale+": 200, "/shop/gone": 410, "/shop/tree/leaf": 410} {
		s.Visit(t, path).Has(t, status)
	}
	s.Call(t, "PATCH /links/docs", apitest.JSON(`{"url": %s}`, s.URL+"/docs/v3")).Refuses(t, 422, "url_loop")
}

func previews(t *testing.T, s *apitest.Server) {
	smart(t, s, "card", `"title": "internal", "preview": {"title": "\"><script>", "description": "Tom & Jerry", "image": "example.com/ü.png"}`)
	for _, bot := range []string{"Twitterbot/1.0", "facebookexternalhit/1.1", "Slackbot-LinkExpanding 1.0", "WhatsApp/2.23.20 A"} {
		page := s.Visit(t, "/card", "User-Agent: "+bot)
		for _, tag := range []string{
			`"og:title" content="&#34;&gt;&lt;script&gt;"`, `"og:description" content="Tom &amp; Jerry"`,
			`"og:image" content="https://example.com/%C3%BC.png"`, `"og:url" content="` + s.URL + `/card"`,
		} {
			if page.Status != 200 || !strings.Contains(page.Body, tag) || strings.Contains(page.Body, "internal") {
				t.Errorf("%s got %d without %s, or with the link's own title:\n%s", bot, page.Status, tag, page.Body)
			}
		}
	}
	s.Visit(t, "/card", "User-Agent: Mozilla/5.0 (compatible; Googlebot/2.1)").LeadsTo(t, hidden)
	s.Visit(t, "/card").LeadsTo(t, hidden)

	s.Edit(t, "card", `{"url": %s, "rules": [{"when": {"query": {"vip": ["yes"]}}, "url": "example.org/vip"}]}`, site+"?a=<b>&c")
	for _, path := range []string{"/card+", "/card%2B", "/CARD+)."} {
		if page := s.Visit(t, path); page.Status != 200 || page.Header.Get("Location") != "" ||
			!strings.Contains(page.Body, site+"?a=&lt;b&gt;&amp;c") || strings.Contains(page.Body, "vip") {
			t.Errorf("%v; want this visitor's destination, and no other", page)
		}
	}
	equal(t, "totals", s.Stats(t, "code=card"), apitest.Totals{Clicks: 1, Visitors: 1, Addresses: 1, Bots: 5})
}

func utmFields(t *testing.T, s *apitest.Server) {
	made := s.Create(t, `{"url": %s, "code": "utm", "utm_source": "a b&c", "utm_campaign": "春", "utm_medium": null}`,
		site+"%7e?b=%2f+&&utm_medium=e%2Dmail&utm_source=old&a#x?y")
	equal(t, "made", made.URL, site+"%7e?b=%2f+&&utm_medium=e%2Dmail&utm_source=a%20b%26c&a&utm_campaign=%E6%98%A5#x?y")
	shown := read(t, s, "utm")
	equal(t, "shown", []string{shown.UTMSource, shown.UTMMedium, shown.UTMCampaign, shown.UTMTerm}, []string{"a b&c", "e-mail", "春", ""})
	s.Visit(t, "/utm")
	equal(t, "clicks", s.Stats(t, "code=utm&utm_source=a+b%26c").Clicks, 1)
	edited := s.Edit(t, "utm", `{"utm_source": null, "utm_medium": "e-mail", "utm_campaign": "", "utm_term": null}`)
	equal(t, "edited", edited.URL, site+"%7e?b=%2f+&&utm_medium=e%2Dmail&a#x?y")
}

func scans(t *testing.T, s *apitest.Server) {
	s.Create(t, `{"url": %s, "code": "poster", "source": "print"}`, site)
	for query, forwarded := range map[string]string{
		"qr": "", "qr=": "", "qr&a=1": "?a=1", "a=1&qr": "?a=1", "a&qr&b": "?a&b", "qr=1": "?qr=1", "qrs&aqr": "?qrs&aqr",
	} {
		s.Visit(t, "/poster?"+query).LeadsTo(t, site+forwarded)
	}
	s.Send(t, http.MethodHead, "/poster?qr", nil).LeadsTo(t, site)
	s.Edit(t, "poster", `{"rules": [{"when": {"query": {"qr": []}}, "url": %s}]}`, other)
	s.Send(t, http.MethodHead, "/poster?qr", nil).LeadsTo(t, other)
	equal(t, "scans", s.Stats(t, "code=poster&source=qr").Clicks, 5)
	equal(t, "clicks", s.Stats(t, "code=poster&source=print").Clicks, 2)
}

func behaviourRefusals(t *testing.T, s *apitest.Server) {
	s.Create(t, coded("target"))
	s.Create(t, `{"url": "example.com", "code": "via", "variants": [{"name": "a", "weight": 1, "url": %s}]}`, s.URL+"/target")
	before := s.Get(t, "target")
	rule := func(when string) string { return `"rules": [{"when": {` + when + `}, "url": "example.org"}]` }
	variant := func(name, weight string) string {
		return `{"name": "` + name + `", "url": "example.org", "weight": ` + weight + `}`
	}
	for fields, field := range map[string]string{
		`"max_clicks": 0`: "max_clicks", `"max_clicks": -1`: "max_clicks", `"max_clicks": 9007199254740992`: "max_clicks",
		`"redirect_status": 303`: "redirect_status", `"redirect_status": 0`: "redirect_status", `"cdn_seconds": -1`: "cdn_seconds",
		`"password": ""`: "password", `"starts_at": "0001-01-01T00:00:00Z"`: "starts_at", `"expired_url": "javascript:1"`: "expired_url",
		`"preview": {"image": "mailto:a@example.com"}`: "preview.image", `"preview": {"title": "a\nb"}`: "preview.title",
		`"url": "tel:123", "utm_term": "a"`:                 "utm_term",
		`"expired_url": "` + s.URL + `/via"`:                "expired_url",
		`"rules": [{"when": {"os": ["iOS"]}}]`:              "rules.0.url",
		`"rules": [{"url": "example.org"}]`:                 "rules.0.when",
		rule(`"colour": ["red"]`):                           "rules.0.when.colour",
		rule(`"os": []`):                                    "rules.0.when.os",
		rule(`"country": ["UK"]`):                           "rules.0.when.country",
		rule(`"hours": ["09:00-17:00"], "tz": "Mars/Base"`): "rules.0.when.tz",
		`"variants": [` + variant("a", "0") + `]`:           "variants",
		`"variants": [` + variant("a", "-1") + `]`:          "variants.0.weight",
		`"variants": [{"name": "a", "url": "example.org"}]`: "variants.0.weight",
		`"variants": [` + variant("", "1") + `]`:            "variants.0.name",
		`"variants": ` + listOf(variant("a", "1"), 2):       "variants.1.name",
		`"rules": ` + listOf(`{}`, 101):                     "rules",
	} {
		problem := apitest.Decode[struct{ Field, Detail string }](t, s.Call(t, "PATCH /links/target", "{"+fields+"}"), 422)
		if problem.Field != field || !strings.Contains(problem.Detail, field) {
			t.Errorf("%.100s gave %+v, want the field %s", fields, problem, field)
		}
	}
	equal(t, "the link", s.Get(t, "target"), before)
}
