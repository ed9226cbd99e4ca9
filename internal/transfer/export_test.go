package transfer_test

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

const browser = "Mozilla/5.0 (X11; Linux x86_64; rv:120.0) Gecko/20100101 Firefox/120.0"

func sameHosts(c *config.Settings) {
	c.BaseURL, c.Domains = "https://go.example", []string{"two.example"}
}

func fill(t *testing.T, s *apitest.Server) {
	t.Helper()
	s.Create(t, `{"code": "old", "url": "https://example.com/a?x=1", "title": "=1+1", "description": "two\nlines", "tags": ["a, b", "@c", "中"],
		"source": "-print", "external_id": "+4400123", "forward_query": false, "expires_at": "2090-01-02T03:04:05.000006Z"}`)
	s.Edit(t, "old", `{"code": "-new"}`)
	s.Create(t, `{"code": "smart", "domain": "two.example", "url": "https://example.com/b", "starts_at": "2020-01-01T00:00:00Z", "expired_url": "https://example.com/over",
		"redirect_status": 308, "forward_path": true, "preview": {"title": "P"}, "archived": true, "title": "'quoted",
		"rules": [{"when": {"os": ["iOS"]}, "url": "https://example.com/ios"}],
		"variants": [{"name": "a", "url": "https://example.com/1", "weight": 1}, {"name": "b", "url": "https://example.com/2", "weight": 2}]}`)
	s.Create(t, `{"code": "locked", "url": "https://example.com/c", "password": "open sesame", "private": true}`)
	s.Create(t, `{"code": "twice", "url": "https://example.com/d", "max_clicks": 2}`)
	s.Create(t, `{"code": "resting", "url": "https://example.com/e", "paused": true, "cdn_seconds": 60}`)
	s.Visit(t, "/-new", "User-Agent: "+browser).Has(t, 302)
	s.Visit(t, "/-new", "User-Agent: Googlebot/2.1").Has(t, 302)
	s.Visit(t, "/twice", "User-Agent: "+browser).Has(t, 302)
	s.AwaitClicks(t)
}

func TestJSONLinesRoundTrip(t *testing.T) {
	t.Parallel()
	from := apitest.Start(t, "", sameHosts)
	fill(t, from)
	file := export(t, from, client.ExportQuery{}, client.JSONLines)
	holds(t, file, `"aliases":["old"]`, `"clicks":1,"bots":1`, `"clicks_spent":1`, `"password_hash":"$argon2id$`, `"variants"`, `"cdn_seconds":60`)
	apitest.Run(t, func(t *testing.T, to *apitest.Server) {
		send(t, to, file, store).is(t, summary{Added: 5, Visits: 3})
		equal(t, "the export of the import", export(t, to, client.ExportQuery{}, client.JSONLines), file)
		to.Visit(t, "/old").LeadsTo(t, "https://example.com/a?x=1")
		to.Visit(t, "/twice", "User-Agent: "+browser).Has(t, 302)
		to.Visit(t, "/twice", "User-Agent: "+browser).Has(t, 410)
		to.AwaitClicks(t)
		send(t, to, export(t, to, client.ExportQuery{}, client.JSONLines), store).is(t, summary{Existing: 5})
	}, sameHosts)

	saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(file, "\n", "\r\n\r\n"))
	send(t, from, saved, store).is(t, summary{Existing: 5})
	send(t, from, saved, verify).is(t, summary{Existing: 5})
}

func TestOnlyAnOwnerExportsHashes(t *testing.T) {
	t.Parallel()
	from, to := apitest.Start(t, "", sameHosts), apitest.Start(t, "", sameHosts)
	fill(t, from)
	file := export(t, editor(t, from), client.ExportQuery{}, client.JSONLines)
	equal(t, "hashes", strings.Count(file, "argon2"), 0)
	send(t, to, file, store).is(t, summary{Added: 5, Paused: 1, Visits: 3}, "3 noted paused")
	equal(t, "the status", to.Get(t, "locked").Status, "paused")
}

func TestBadLinesAreRefusedAlone(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	line := func(rest string) string { return `{"jaunt": 1, "url": "https://example.com", ` + rest + "}\n" }
	got := send(t, s, line(`"code": "a"`)+"{\n"+line(`"pasword": "x"`)+line(`"tags": 1`)+line(`"clicks": -1`)+`{"jaunt": 2}`+"\n"+
		line(`"code": "b", "password_hash": "$argon2id$v=19$m=4000000,t=2,p=1$AAAA$`+strings.Repeat("A", 43)+`"`)+
		line(`"title": "`+strings.Repeat("x", 5<<20)+`"`)+line(`"code": "c", "aliases": ["a", "d"]`), store)
	got.is(t, summary{Added: 2, Refused: 7}, "2 refused unreadable_row", "3 refused unreadable_row", "4 refused unreadable_row", "5 refused unreadable_row",
		"6 refused unreadable_row", "7 refused invalid_password_hash", "8 refused unreadable_row", "9 noted not_as_at_source")
	holds(t, got.details, `no field "pasword"`, `"tags"`, "newer Jaunt", "4 MiB", `other code "a"`)
	equal(t, "aliases", s.Get(t, "c").Aliases, []string{"d"})
	s.Call(t, "POST /imports", "[{\"jaunt\": 1}]").Refuses(t, 400, "unreadable_file", "jq -c")
}

func TestCSVStaysTextAndComesBack(t *testing.T) {
	t.Parallel()
	from, to := apitest.Start(t, "", sameHosts), apitest.Start(t, "", sameHosts)
	fill(t, from)
	file := export(t, from, client.ExportQuery{}, client.CSV)
	rows, err := csv.NewReader(strings.NewReader(file)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "the first link", rows[1][:11], []string{
		"https://go.example/-new", "", "'-new", "https://example.com/a?x=1", "'=1+1", "two\nlines", `"a, b", @c, 中`, "'-print", "'+4400123", "1", "1",
	})
	got := send(t, to, file, store)
	equal(t, "added", got.Added, 5)
	for _, address := range []string{"-new", "smart?domain=two.example"} {
		shown := func(l apitest.Link) string {
			return fmt.Sprintf("%q %q %q %q %q %q %v %v %v %s", l.URL, l.Title, l.Description, l.Tags, l.Source, l.ExternalID, l.Clicks, l.CreatedAt, l.ExpiresAt, l.Status)
		}
		equal(t, address, shown(to.Get(t, address)), shown(from.Get(t, address)))
	}
	for _, code := range []string{"locked", "twice", "resting"} {
		equal(t, code, to.Get(t, code).Status, "paused")
	}
	equal(t, "visits added to their own server", send(t, from, file, store).Visits, 0)
	equal(t, "lines with the tag", strings.Count(export(t, from, client.ExportQuery{Tag: "中"}, client.JSONLines), "\n"), 1)
	holds(t, export(t, from, client.ExportQuery{BOM: true}, client.CSV), "\uFEFFshort_url,")
}
