package transfer_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

type summary = client.ImportSummary

const shlinkHeader = "createdAt,domain,shortCode,shortUrl,longUrl,title,tags,visits\n"

func TestImportKeepsWhatTheSourceHas(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		file := shlinkHeader + "2018-05-01T00:00:00+02:00,s.example,Abc,https://s.example/Abc,https://example.com/a,Spring,print|sale,12\n" +
			"2019-05-01T00:00:00+00:00,s.example,abc,https://s.example/abc,https://example.com/b,,,0\n"
		send(t, s, file, dryRun).is(t, summary{Added: 2, Visits: 12})
		send(t, s, file, verify).is(t, summary{Missing: 2}, "2 missing link_missing", "3 missing link_missing")
		equal(t, "domains after rehearsals", len(apitest.All[struct{}](t, s, "/domains?limit=9")), 1)

		holds(t, send(t, s, file, store).is(t, summary{Added: 2, Visits: 12}).Notes[0], "s.example is new")
		l := s.Get(t, "Abc?domain=s.example")
		equal(t, "the link", fmt.Sprint(l.URL, l.Title, l.Tags, l.Clicks, l.CreatedAt, l.ExpiresAt),
			fmt.Sprint("https://example.com/a", "Spring", []string{"print", "sale"}, 12, time.Date(2018, 4, 30, 22, 0, 0, 0, time.UTC), nil))
		equal(t, "the most clicked", s.List(t, "sort=-clicks")[0].Code, "Abc")
		s.Visit(t, "/abc", "Host: s.example").LeadsTo(t, "https://example.com/b")

		send(t, s, file, store).is(t, summary{Existing: 2})
		send(t, s, file, verify).is(t, summary{Existing: 2})

		newer := strings.NewReplacer(",12\n", ",20\n", "example.com/b", "example.com/moved").Replace(file)
		send(t, s, newer, verify).is(t, summary{Different: 2}, "2 different count_differs", "3 different destination_changed")
		for _, o := range []client.ImportOptions{dryRun, store} {
			changed := send(t, s, newer, o).is(t, summary{Existing: 1, Changed: 1, Visits: 8}, "3 changed destination_changed")
			holds(t, changed.details, "https://example.com/b here", "https://example.com/moved at the source")
		}
		send(t, s, file, store).is(t, summary{Existing: 2})
		equal(t, "the clicks", s.Get(t, "Abc?domain=s.example").Clicks, 20)
		equal(t, "the destination", s.Get(t, "abc?domain=s.example").URL, "https://example.com/b")
	})
}

func TestCodesThatBreakTheRulesForNewOnesStillRedirect(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	file, codes := "code,url\n", []string{"a b", "c++", "50%", "why?", "#1", "~me", "a//b", "end.", strings.Repeat("x", 300), "007"}
	for i, code := range codes {
		file += fmt.Sprintf("%s,https://example.com/%d\n", code, i)
	}
	send(t, s, file+"robots.txt,https://example.com\na/../b,https://example.com\n", store).
		is(t, summary{Added: int64(len(codes)), Refused: 2}, "12 refused reserved_code", "13 refused invalid_code")
	for i, code := range codes {
		s.Visit(t, (&url.URL{Path: "/" + code}).EscapedPath()).LeadsTo(t, fmt.Sprint("https://example.com/", i))
		equal(t, "the code", s.Get(t, url.PathEscape(code)).Code, code)
	}
}

func TestAClashOverwritesNothing(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		s.Register(t, `{"handle": "other"}`)
		s.Bulk(t, `{"code": "ours", "url": "https://example.com/ours"}`, `{"code": "theirs", "url": "https://example.com/secret", "space": "other"}`)
		const rows = "ours,https://example.com/1,2020-01-01\ntheirs,https://example.com/secret,2020-01-01\nbad,javascript:alert(1),2020-01-01\n" +
			"twice,https://example.com/2,2020-01-01\ntwice,https://example.com/3,2020-01-01\ntwice,https://example.com/2,2020-01-01\n"
		refusals := []string{"2 refused code_taken", "3 refused code_taken", "4 refused url_scheme", "6 refused code_taken"}
		for _, o := range []client.ImportOptions{dryRun, store} {
			got := send(t, s, "code,url,created_at\n"+rows, o).is(t, summary{Added: 1, Existing: 1, Refused: 4}, refusals...)
			if holds(t, got.details, "example.com/ours"); strings.Contains(got.details, "secret") {
				t.Errorf("the report tells where another space's link leads: %s", got.details)
			}
		}
		s.Visit(t, "/ours").LeadsTo(t, "https://example.com/ours")
		s.Visit(t, "/twice").LeadsTo(t, "https://example.com/2")
		equal(t, "links", len(s.List(t, "")), 2)
	})
}

func TestARehearsalAgreesWithTheImportAcrossTransactions(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	const rows = 5000
	var file strings.Builder
	file.WriteString("code,url,created_at\n,https://example.com/no-code,\n")
	for i := range rows {
		fmt.Fprintf(&file, "c%d,https://example.com/%[1]d,2020-01-01\n", i)
	}
	file.WriteString("c0,https://example.com/0,2020-01-01\nc1,https://example.com/other,2020-01-01\n,https://example.com/no-code,\n")
	for _, o := range []client.ImportOptions{dryRun, store} {
		send(t, s, file.String(), o).is(t, summary{Added: rows + 1, Existing: 2, Refused: 1}, fmt.Sprint(rows+4, " refused code_taken"))
	}
	equal(t, "exported lines", strings.Count(export(t, s, client.ExportQuery{}, client.CSV), "\n"), rows+2)
}

func TestAListOfURLsGetsItsLinksOnce(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		const list = "https://example.com/a\nhttps://example.com/b\n"
		send(t, s, list, store).is(t, summary{Added: 2})
		send(t, s, "https://example.com/c\n"+list, store).is(t, summary{Added: 1, Existing: 2})
		for _, l := range s.List(t, "") {
			s.Visit(t, "/"+l.Code).LeadsTo(t, l.URL)
			equal(t, "the expiry", l.ExpiresAt, nil)
		}
	})
}

func TestProtectedLinksComeInPaused(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	send(t, s, `{"version": "1.0", "links": [{"slug": "open", "url": "https://example.com/a"},`+"\n"+
		`{"slug": "locked", "url": "https://example.com/b", "password": "x"}]}`, store).is(t, summary{Added: 2, Paused: 1}, "2 noted paused")
	equal(t, "statuses", s.Get(t, "open").Status+" "+s.Get(t, "locked").Status, "active paused")
}

func TestDomainsOfTheSource(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", func(c *config.Settings) { c.Domains = []string{"go.example"} })
	member := editor(t, s)
	const file = "short_url,url\nhttps://old.example/a,https://example.com/a\nhttps://bit.ly/b,https://example.com/b\n"
	got := send(t, member, file, store).is(t, summary{Added: 1, Refused: 1}, "2 refused unknown_domain")
	holds(t, got.details+got.Notes[0], "--map-domain old.example=", "bit.ly cannot be served")
	s.Visit(t, "/b").LeadsTo(t, "https://example.com/b")

	send(t, member, file, client.ImportOptions{Domain: "go.example", MapDomain: map[string]string{"OLD.example": "go.example"}}).is(t, summary{Added: 2})
	equal(t, "links on the domain", len(s.List(t, "domain=go.example")), 2)
	s.Call(t, "POST /imports?domain=unknown.example", file).Refuses(t, 422, "unknown_domain", "unknown.example")

	send(t, s, "Link,Custom Link,Destination URL,Engagements\nbit.ly/3x,go.example/nice,https://example.com/c,7\n", store).is(t, summary{Added: 2, Visits: 7})
	equal(t, "the clicks", [2]int64{s.Get(t, "3x").Clicks, s.Get(t, "nice?domain=go.example").Clicks}, [2]int64{0, 7})
}

func TestTheOperatorsRulesHold(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", func(c *config.Settings) { c.DefaultExpiry, c.MaxExpiry = time.Hour, 24*time.Hour })
	s.Call(t, "POST /blocklist", `{"host": "bad.example"}`).Has(t, 201)
	s.Call(t, "PATCH /spaces/1/quotas", `{"links": 2}`).Has(t, 200)
	member := editor(t, s)
	const file = "code,url\na,https://example.com/a\nb,https://www.bad.example\nc,https://example.com/c\nd,https://example.com/d\n"
	send(t, member, file, store).is(t, summary{Added: 2, Refused: 2},
		"2 noted not_as_at_source", "3 refused blocked", "4 noted not_as_at_source", "5 refused quota_exceeded")
	if expiry := s.Get(t, "a").ExpiresAt; expiry == nil || time.Until(*expiry) < 23*time.Hour {
		t.Errorf("the link expires at %v; want the maximum expiry", expiry)
	}
	s.Call(t, "POST /blocklist", `{"host": "example.com"}`).Has(t, 201)
	send(t, member, "code,url\na,https://example.com/a\n", store).is(t, summary{Existing: 1})
}

func TestALabelThatDoesNotFitCostsNoLink(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	got := send(t, s, "code,url,title\na,https://example.com,\"two\nlines "+strings.Repeat("長", 2000)+"\"\n", store).is(t, summary{Added: 1}, "2 noted not_as_at_source")
	holds(t, got.details, "cut to 1024")
	holds(t, s.Get(t, "a").Title, "two lines 長")
}

func TestANewerDumpAddsItsNewClicksOnce(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		dump := func(total int, codes ...string) string {
			var log []string
			for i, code := range codes {
				log = append(log, fmt.Sprintf("(%d,'2024-03-01 10:00:0%d','%s','direct','Mozilla/5.0 (X11; Linux x86_64; rv:120.0) Gecko/20100101 Firefox/120.0','192.0.2.1','DE')", i+1, i/2, code))
			}
			return fmt.Sprintf("INSERT INTO `yourls_log` VALUES %s;\nINSERT INTO `yourls_url` VALUES ('a','https://example.com','A','2024-01-01 00:00:00','192.0.2.1',%d);\n",
				strings.Join(log, ","), total)
		}
		older, newer := dump(10, "a", "gone", "a"), dump(13, "a", "gone", "a", "a", "a")
		for _, o := range []client.ImportOptions{dryRun, store} {
			send(t, s, older, o).is(t, summary{Added: 1, Visits: 10, Clicks: 2, UnmatchedClicks: 1})
		}
		send(t, s, newer, verify).is(t, summary{Different: 1, Clicks: 2, KnownClicks: 2, UnmatchedClicks: 1}, "2 different count_differs")
		send(t, s, newer, store).is(t, summary{Existing: 1, Visits: 3, Clicks: 2, KnownClicks: 2, UnmatchedClicks: 1})
		for _, o := range []client.ImportOptions{store, verify} {
			send(t, s, newer, o).is(t, summary{Existing: 1, KnownClicks: 4, UnmatchedClicks: 1})
		}
		equal(t, "the counter, all time and Germany", [3]int64{s.Get(t, "a").Clicks, s.Stats(t, "code=a").Clicks, s.Stats(t, "code=a&country=DE").Clicks}, [3]int64{13, 13, 4})
	})
}

func TestAFileOverTheLimitStoresNothing(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", func(c *config.Settings) { c.ImportBytes = 1024 })
	_, err := clientOf(t, s).Import(t.Context(), strings.NewReader(strings.Repeat("https://example.com\n", 100)), client.FileOptions{}, store)
	holds(t, fmt.Sprint(err), "import-limit")
	equal(t, "links", len(s.List(t, "")), 0)
	s.Call(t, "POST /imports?format=pdf", "x").Refuses(t, 422, "invalid_format", "yourls-sql")
	s.Call(t, "POST /imports?columns=url", "x").Refuses(t, 422, "invalid_columns", "JSON object")
}

func TestLinksBelowTheBasePathKeepTheirAddress(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", func(c *config.Settings) { c.BaseURL = "https://s.example/go" })
	got := send(t, s, "Short URL,Long URL,Kürzel\nhttps://s.example/go/abc,https://example.com,x\n", store).is(t, summary{Added: 1})
	equal(t, "the short URL", s.Get(t, "abc").ShortURL, "https://s.example/go/abc")
	holds(t, fmt.Sprint(got.Notes), "not read", "Kürzel")
}

func TestALaterRunAddsAMissingAlias(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	member := editor(t, s)
	const file = "Link,Custom Link,Destination URL,Engagements\nbit.ly/3x,brand.example/Spring,https://example.com/c,7\n"
	send(t, member, file, store).is(t, summary{Added: 1, Refused: 1}, "2 refused unknown_domain")
	s.Visit(t, "/Spring").Has(t, 404)
	mapped := client.ImportOptions{MapDomain: map[string]string{"brand.example": ""}, Verify: true}
	send(t, member, file, mapped).is(t, summary{Different: 1}, "2 different alias_missing")
	mapped.Verify = false
	send(t, member, file, mapped).is(t, summary{Existing: 1, Visits: 7}, "2 noted not_as_at_source")
	s.Visit(t, "/Spring").LeadsTo(t, "https://example.com/c")
	send(t, member, file, mapped).is(t, summary{Existing: 1})
}

func TestColumnsThatLookLikeOthers(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	send(t, s, "url,domain\nhttps://www.example.com/a,example.com\n", store).is(t, summary{Added: 1})
	equal(t, "domains", len(apitest.All[struct{}](t, s, "/domains?limit=9")), 1)
	send(t, s, "source,target\n/007/,https://example.com/b\n", store).is(t, summary{Added: 1})
	equal(t, "the code", s.Get(t, "007").Code, "007")
	send(t, s, `{"jaunt": 1, "code": " spaced ", "url": "https://example.com/c"}`, store).is(t, summary{Added: 1})
	send(t, s, export(t, s, client.ExportQuery{}, client.CSV), store).is(t, summary{Existing: 3})
}

func TestPolishAndCzechAreNotTakenForWindows1252(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	file := func(in *charmap.Charmap, title string) string {
		encoded, _ := in.NewEncoder().String("url,title\nhttps://example.com," + title + "\n")
		return encoded
	}
	for _, title := range []string{"Dzień dobry", "Pomysł", "Kupić teraz", "Přihlásit", "Počet", "Świat jest ślad"} {
		holds(t, s.Call(t, "POST /imports", file(charmap.Windows1250, title)).Body, `"field":"encoding"`)
	}
	for _, title := range []string{"Año nuevo", "Très bien ma sœur", "Købmænd", "20 m³", "Perché è così"} {
		send(t, s, file(charmap.Windows1252, title), store).is(t, summary{Added: 1})
		equal(t, "the title", s.List(t, "")[0].Title, title)
	}
}
