package yourls_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/yourls"
)

func TestShorten(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		has(t, ask(t, s, "shorturl", "url", site+"a", "keyword", "abc", "title", " Two\n lines "), 200,
			`status="success"`, `statusCode="200"`, `url.keyword="abc"`, `title="Two lines"`, `shorturl="`+s.URL+`/abc"`)
		s.Visit(t, "/abc").LeadsTo(t, site+"a")
		equal(t, "the expiry", s.Get(t, "abc").ExpiresAt, nil)

		for _, keyword := range []string{"", "abc"} {
			has(t, ask(t, s, "shorturl", "url", site+"a", "keyword", keyword), 400,
				`code="error:url"`, `errorCode="400"`, `shorturl="`+s.URL+`/abc"`, `title="Two lines"`)
		}
		has(t, ask(t, s, "shorturl", "url", site+"a", "keyword", "second"), 200, `url.keyword="second"`)
		has(t, ask(t, s, "shorturl", "url", site+"A"), 200)

		s.Call(t, "POST /blocklist", `{"host": "bad.example"}`).Has(t, 201)
		for _, c := range [][3]string{
			{"", "", "nourl"}, {"https://", "", "nourl"}, {"javascript:alert(1)", "", "nourl"}, {"https://bad.example/", "", "blocked"},
			{s.URL + "/abc", "", "noloop"}, {s.URL + "/self", "self", "noloop"},
			{site + "b", "abc", "keyword"}, {site + "b", "a bc", "keyword"}, {site + "b", "yourls-api.php", "keyword"},
		} {
			has(t, ask(t, s, "shorturl", "url", c[0], "keyword", c[1]), 400, `status="fail"`, `code="error:`+c[2]+`"`, "shorturl=")
		}
		equal(t, "the links", len(s.List(t, "")), 3)

		for i, special := range []string{`"password": "open sesame"`, `"external_id": "ada"`, `"paused": true`, `"max_clicks": 1`} {
			url := fmt.Sprint(site, "special", i)
			s.Create(t, `{"url": %s, "expires_at": null, `+special+`}`, url)
			has(t, ask(t, s, "shorturl", "url", url), 200)
		}
		s.Create(t, `{"url": %s}`, site+"expires")
		has(t, ask(t, s, "shorturl", "url", site+"expires"), 200)
		s.Create(t, `{"url": %s, "code": "moved", "expires_at": null, "redirect_status": 301, "tags": ["old"]}`, site+"moved")
		has(t, ask(t, s, "shorturl", "url", site+"moved"), 400, `url.keyword="moved"`)

		raced := apitest.Together(8, func(int) apitest.Answer { return ask(t, s, "shorturl", "url", site+"raced") })
		equal(t, "the links made in a race", fmt.Sprint(len(raced[200]), len(raced[400])), "1 7")
	})
}

func TestBelowABasePathWithAMaximumExpiry(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", func(s *config.Settings) {
		s.BaseURL, s.MaxExpiry, s.DefaultExpiry = "https://short.example/go", 48*time.Hour, time.Hour
	})
	query := form("signature", s.Key, "format", "json", "action", "shorturl", "url", site, "keyword", "abc")
	has(t, s.Send(t, "GET", "/go"+yourls.Path+"?"+query, nil), 200, `shorturl="https://short.example/go/abc"`)
	equal(t, "the hours left", time.Until(*s.Get(t, "abc").ExpiresAt).Round(time.Hour), 48*time.Hour)
	has(t, get(t, s, query), 400, `code="error:url"`)
	has(t, ask(t, s, "expand", "shorturl", "http://short.example/go/abc"), 200, `longurl="`+site+`"`)
}

func TestPlugInActions(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	s.Create(t, `{"url": %s, "code": "abc", "title": "First", "expires_at": null}`, site)
	s.Register(t, `{"handle": "next-door"}`)
	editor, viewer, neighbour := s.WithKey(t, `{}`), s.WithKey(t, `{"role": "viewer"}`), s.WithKey(t, `{"space": "next-door"}`)

	for _, action := range []string{"update", "delete"} {
		has(t, ask(t, editor, action), 400, "statusCode=400", `message="error: missing param"`)
		has(t, ask(t, viewer, action, "shorturl", "abc", "url", site+"x"), 403)
		has(t, ask(t, neighbour, action, "shorturl", "abc", "url", site+"x"), 404, `message="error: not found"`)
		for _, similar := range []string{"ABC", "abc.", "a bc", "", "https://elsewhere.example/abc"} {
			has(t, ask(t, editor, action, "shorturl", similar, "url", site+"x"), 404, "statusCode=404")
		}
	}
	has(t, ask(t, viewer, "shorturl", "url", site), 403, "shorturl=")
	has(t, ask(t, neighbour, "expand", "shorturl", "abc"), 404, `errorCode="404"`, "longurl=")
	has(t, ask(t, neighbour, "url-stats", "shorturl", "abc"), 404, `statusCode="404"`)
	has(t, ask(t, neighbour, "geturl", "url", site), 404, `keyword=""`)
	has(t, ask(t, neighbour, "stats", "limit", "9"), 200, "links=", "stats.total_links=0")
	has(t, ask(t, editor, "update", "shorturl", "abc", "url", "javascript:1"), 400, `status="fail"`)
	s.Visit(t, "/abc").LeadsTo(t, site)

	for _, title := range [][]string{nil, {"title", "keep"}, {"title", "auto"}} {
		has(t, ask(t, editor, "update", append(title, "shorturl", s.URL+"/abc", "url", site+"new")...), 200, `message="success: updated"`)
	}
	has(t, ask(t, viewer, "expand", "shorturl", "abc"), 200, `title="First"`, `longurl="`+site+`new"`)
	has(t, ask(t, viewer, "geturl", "url", site+"new"), 200, `keyword="abc"`)
	has(t, ask(t, editor, "change_keyword", "url", site+"new", "newshorturl", "def", "title", "Second"), 200)
	has(t, ask(t, viewer, "expand", "shorturl", "abc"), 200, `keyword="def"`, `title="Second"`)
	s.Visit(t, "/abc").LeadsTo(t, site+"new")

	has(t, ask(t, editor, "shorturl", "url", site+"new", "keyword", "twin"), 200)
	has(t, ask(t, editor, "change_keyword", "url", site+"new", "newshorturl", "ghi"), 400, `message="error: ambiguous url"`)
	has(t, ask(t, editor, "change_keyword", "oldshorturl", "twin", "newshorturl", "abc"), 409, `message="error: already exists"`)

	has(t, ask(t, editor, "delete", "shorturl", "def"), 200, "statusCode=200", `message="success: deleted"`)
	has(t, ask(t, editor, "delete", "shorturl", "def"), 404)
	for _, printed := range []string{"abc", "def"} {
		has(t, ask(t, neighbour, "shorturl", "url", site, "keyword", printed), 400, `code="error:keyword"`)
		s.Visit(t, "/"+printed).Has(t, 410)
	}
	has(t, ask(t, editor, "shorturl", "url", site+"again", "keyword", "def"), 200)
}
