package api_test

import (
	"bufio"
	"bytes"
	"database/sql"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/warehouse"
)

func plantedAt(l apitest.Link, written string, visitor uint64, country string) planted {
	at, _ := time.Parse(time.RFC3339, written)
	return planted{at: at, link: l, visitor: visitor, address: visitor, texts: map[string]string{"country": country}}
}

func rowsOf(f figures) string { return strings.Trim(fmt.Sprint(f.Rows), "[]") }

func inParquet(t *testing.T, path, expression string) (value string) {
	t.Helper()
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.QueryRowContext(t.Context(), "SELECT "+expression+" FROM read_parquet(?)", path).Scan(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

func plantFourClicks(t *testing.T, s *apitest.Server) (a apitest.Link) {
	t.Helper()
	s.Watch = readDocument(t, s).watch
	a, b := s.Create(t, coded("a")), s.Create(t, coded("b"))
	plant(t, s, []planted{
		plantedAt(a, "2025-09-30T12:00:00Z", 1, "DE"), plantedAt(a, "2025-10-26T00:30:00Z", 1, "DE"),
		plantedAt(a, "2025-10-26T01:30:00Z", 1, "DE"), plantedAt(b, "2025-10-26T23:30:00Z", 2, "JP"),
	})
	return a
}

func TestRowsAndComparisons(t *testing.T) {
	t.Parallel()
	apitest.EachWarehouse(t, func(t *testing.T, s *apitest.Server) {
		plantFourClicks(t, s)
		ask := func(query string) report { return apitest.Read[report](t, s, "/stats?"+query) }

		const night = "group_by=hour&from=2025-10-26T00:00:00Z&to=2025-10-26T02:00:00Z&tz="
		for query, want := range map[string]string{
			night + "Europe/Berlin":        "{2025-10-26T02:00:00+02:00 1 1} {2025-10-26T02:00:00+01:00 1 1}",
			night + "Asia/Kathmandu":       "{2025-10-26T05:00:00+05:45 0 0} {2025-10-26T06:00:00+05:45 1 1} {2025-10-26T07:00:00+05:45 1 1}",
			"group_by=month&to=2025-11-30": "{2025-09 1 1} {2025-10 3 2} {2025-11 0 0}", "group_by=day&country=FR": "",
			"group_by=link&link=b": "{b 1 1}",
		} {
			equal(t, query, rowsOf(ask(query).figures), want)
		}
		open := ask("group_by=month").Rows
		equal(t, "an open range reaches today", open[len(open)-1].Key >= time.Now().Add(-time.Hour).UTC().Format("2006-01"), true)
		for query, want := range map[string]string{
			"from=2025-10-01&to=2025-10-31&group_by=country":               "2025-09-01T00:00:00Z 2025-10-01T00:00:00Z 1 {DE 1 1} {JP 0 0}",
			"from=2025-10-27&to=2025-10-27&tz=Europe/Berlin&group_by=day":  "2025-10-26T00:00:00+02:00 2025-10-27T00:00:00+01:00 2 {2025-10-26 2 1}",
			"from=2025-10-26T01:00:00Z&to=2025-10-26T01:45:00Z&country=DE": "2025-10-26T00:15:00Z 2025-10-26T01:00:00Z 1 ",
		} {
			p := ask("compare=previous&" + query).Previous
			equal(t, query, fmt.Sprintf("%s %s %d %s", p.From, p.To, p.Clicks, rowsOf(p.figures)), want)
		}
		for route, code := range map[string]string{
			"stats?group_by=colour": "invalid_group_by", "stats?unknown=colour": "invalid_unknown", "stats?unknown=os&os=iOS": "invalid_unknown",
			"stats?group_by=hour&from=2020-01-01": "too_many_rows", "stats?group_by=day&to=9999-12-31": "too_many_rows",
			"stats?compare=previous": "invalid_compare", "stats?compare=next&from=2025-01-01": "invalid_compare",
			"stats?compare=previous&from=1971-01-01": "invalid_compare", "stats?code=a&link=a": "invalid_link",
			"stats?group_by=os&cursor=" + ask("group_by=link&limit=1").NextCursor: "invalid_cursor", "clicks?cursor=x": "invalid_cursor",
			"clicks?bots=yes": "invalid_bots", "clicks/export?format=xls": "invalid_format", "clicks/export?tz=Mars": "invalid_tz",
			"clicks/live?seconds=0": "invalid_seconds", "clicks/live?seconds=NaN": "invalid_seconds",
		} {
			s.Call(t, "GET /"+route, "").Refuses(t, 422, code)
		}

		s.Restart(func(s *config.Settings) { s.QueryTimeout = time.Nanosecond })
		s.Call(t, "GET /stats", "").Refuses(t, 422, "query_too_slow", "query-timeout")
	})
}

func TestRetention(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	a := plantFourClicks(t, s)
	ask := func(query string) report { return apitest.Read[report](t, s, "/stats?"+query) }

	s.Visit(t, "/a")
	s.Restart(func(s *config.Settings) { s.ClickRetention = 24 * time.Hour })
	archives := filepath.Join(s.Data, "archive", "*.parquet")
	testkit.Until(t, "both days are archived", func() bool {
		equal(t, "clicks during the move", ask("").Clicks, 5)
		files, _ := filepath.Glob(archives)
		return len(files) == 2
	})
	const summary = "string_agg(concat_ws(' ', strftime(clicked_at AT TIME ZONE 'UTC', '%d %H'), code, country), ', ' ORDER BY clicked_at)"
	equal(t, "the archives", inParquet(t, archives, summary), "30 12 a DE, 26 00 a DE, 26 01 a DE, 26 23 b JP")
	const twoDays = "group_by=day&from=2025-10-26&to=2025-10-27"
	for query, want := range map[string]string{
		"": "5 true ", "code=b": "1 true ", "group_by=link": "5 true {a 4 3} {b 1 1}", "country=DE": "0 false ",
		twoDays: "3 true {2025-10-26 3 2} {2025-10-27 0 0}", twoDays + "&tz=Europe/Berlin": "3 false {2025-10-26 3 2} {2025-10-27 0 0}",
		"group_by=country": "5 false { 5 4}", "from=2025-10-26T13:00:00Z": "1 false ",
	} {
		got := ask(query)
		equal(t, query, fmt.Sprintf("%d %v %s", got.Clicks, got.Archived.Complete, rowsOf(got.figures)), want)
	}
	equal(t, "a notice about recent clicks", ask("from=2025-10-27&country=DE").Archived, nil)
	equal(t, "the notice of a list", apitest.Read[report](t, s, "/clicks").Archived.Before.Format(time.DateOnly), "2025-10-27")
	equal(t, "that of an export", s.Call(t, "GET /clicks/export", "").Header.Get("Jaunt-Archived-Before"), "2025-10-27T00:00:00Z")

	// This is all that a crash at the start of an erasure leaves.
	inWarehouse(t, s, func(d *warehouse.DuckDB) error { return d.BeginErasure(t.Context(), a.ID) })
	s.Restart()
	testkit.Until(t, "the erasure is finished", func() bool { return inParquet(t, archives, "count(*)") == "1" })
	equal(t, "the counter", s.Get(t, "a").Clicks, 0)
	s.Delete(t, "b")
	equal(t, "the row of a deleted link", strings.Contains(s.Call(t, "GET /stats?group_by=link", "").Body, `"deleted":true`), true)
	s.Call(t, "DELETE /links/b/clicks", "").Has(t, 204)
	equal(t, "archived clicks", inParquet(t, archives, "count(*)"), "0")
	equal(t, "totals", ask("").Totals, apitest.Totals{})
}

func TestErasingKeepsTheCounterAndTheStatisticsEqual(t *testing.T) {
	t.Parallel()
	apitest.RunWithWarehouses(t, func(t *testing.T, s *apitest.Server) {
		s.Bulk(t, coded("busy"), coded("kept"))
		s.Visit(t, "/kept")
		s.Visit(t, "/busy")
		s.Call(t, "DELETE /links/busy/clicks", "").Has(t, 204)
		equal(t, "a click that was still on its way", s.Stats(t, "code=busy").Clicks+s.Get(t, "busy").Clicks, 0)
		apitest.Together(4, func(caller int) apitest.Answer {
			for range 50 {
				s.Visit(t, "/busy")
			}
			if caller == 0 {
				s.Call(t, "DELETE /links/busy/clicks", "").Has(t, 204)
			}
			return s.Visit(t, "/busy")
		})
		s.Restart()
		left := s.Stats(t, "code=busy").Clicks
		if counted := s.Get(t, "busy").Clicks; counted != left || left < 1 || left > 204-50 {
			t.Errorf("the link counts %d clicks, and the statistics %d", counted, left)
		}
		equal(t, "another link's clicks", s.Stats(t, "code=kept").Clicks+s.Get(t, "kept").Clicks, 2)

		former := fmt.Sprint("link_id=", s.Get(t, "busy").ID)
		s.Delete(t, "busy")
		s.Create(t, coded("busy"))
		s.Visit(t, "/busy")
		equal(t, "the deleted link's clicks", s.Stats(t, former).Clicks, left)
		s.Register(t, `{"handle": "other"}`)
		s.Call(t, "GET /stats?space=other&"+former, "").Refuses(t, 404, "link_not_found")
		s.Call(t, "DELETE /links/kept/clicks?"+former, "").Refuses(t, 422, "invalid_link_id")

		if s.Warehouse() != "" {
			return
		}
		broken := filepath.Join(s.Data, "archive", "clicks-2026-01-01.1.parquet")
		if err := errors.Join(os.MkdirAll(filepath.Dir(broken), 0o700), os.WriteFile(broken, []byte("PAR1 cut short"), 0o600)); err != nil {
			t.Fatal(err)
		}
		s.Call(t, "DELETE /links/busy/clicks?"+former, "").Refuses(t, 503, "archive_unreadable")
		equal(t, "the clicks of the two others", s.Stats(t, "").Clicks, 2)
	})
}

func TestRegionsAndCities(t *testing.T) {
	t.Parallel()
	named := func(name mmdbtype.String) mmdbtype.Map { return mmdbtype.Map{"names": mmdbtype.Map{"en": name}} }
	tree, err := mmdbwriter.New(mmdbwriter.Options{IncludeReservedNetworks: true})
	if err != nil {
		t.Fatal(err)
	}
	_, network, _ := net.ParseCIDR("198.51.100.0/24")
	var file bytes.Buffer
	insertErr := tree.Insert(network, mmdbtype.Map{
		"country": mmdbtype.Map{"iso_code": mmdbtype.String("AT")}, "subdivisions": mmdbtype.Slice{named("Tyrol")}, "city": named("Kitzbühel"),
	})
	_, err = tree.WriteTo(&file)
	path := filepath.Join(t.TempDir(), "cities.mmdb")
	if err := errors.Join(insertErr, err, os.WriteFile(path, file.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	s := apitest.Start(t, "", func(s *config.Settings) { s.GeoIP = []string{path} })
	s.Bulk(t, coded("a"))
	s.Visit(t, "/a", "X-Forwarded-For: 198.51.100.7")
	s.Visit(t, "/a")
	equal(t, "clicks in the region", s.Stats(t, "region=Tyrol").Clicks, 1)
	equal(t, "cities", rowsOf(apitest.Read[figures](t, s, "/stats?group_by=city")), "{ 1 1} {Kitzbühel 1 1}")
}

func TestExports(t *testing.T) {
	t.Parallel()
	apitest.EachWarehouse(t, func(t *testing.T, s *apitest.Server) {
		l := s.Create(t, `{"url": %s, "code": "-1", "external_id": "@user"}`, site)
		// More than one batch of the export, all in the same microsecond.
		clicks := make([]planted, 17_000)
		for i := range clicks {
			clicks[i] = plantedAt(l, "2025-01-01T00:00:00Z", uint64(i), "")
		}
		clicks[0].texts = map[string]string{"city": `=HYPERLINK("a,b")`, "os": " +1", "user_agent": "'quoted", "browser": "a=b"}
		clicks[1].bot = true
		plant(t, s, clicks)

		rows, err := csv.NewReader(strings.NewReader(s.Call(t, "GET /clicks/export", "").Body)).ReadAll()
		if err != nil || len(rows) != 17_000 {
			t.Fatalf("%d rows, %v", len(rows), err)
		}
		equal(t, "the header", rows[0], click.ExportColumns)
		equal(t, "the first click", strings.Join(rows[1][2:], "|"),
			`'-1|one.example|'@user|0000000000000000|false|||'=HYPERLINK("a,b")||' +1|a=b||||||||''quoted|`)
		equal(t, "the last visitor", rows[len(rows)-1][5], fmt.Sprintf("%016x", 16_999))

		path := filepath.Join(t.TempDir(), "clicks.parquet")
		if err := os.WriteFile(path, []byte(s.Call(t, "GET /clicks/export?format=parquet&bots=include", "").Body), 0o600); err != nil {
			t.Fatal(err)
		}
		equal(t, "Parquet", inParquet(t, path, "concat_ws(' ', count(DISTINCT visitor), max(visitor), count_if(bot), max(code), max(city))"),
			`17000 0000000000004267 1 -1 =HYPERLINK("a,b")`)
		type listed struct{ Code, Visitor string }
		equal(t, "bots", apitest.All[listed](t, s, "/clicks?bots=only"), []listed{{"-1", "0000000000000001"}})
	}, withBaseURL("https://one.example"))
}

// follow returns a function that reads the next event of a live stream, or "" at its end.
func follow(t *testing.T, s *apitest.Server, query string) func() string {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/api/v1/clicks/live?seconds=60&"+query, nil)
	request.Header.Set("Authorization", "Bearer "+s.Secret())
	response, err := http.DefaultTransport.RoundTrip(request) //nolint:bodyclose // The clean-up closes it.
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatal(response, err)
	}
	t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewReader(response.Body)
	return func() (event string) {
		for !strings.Contains(event, "data:") {
			line, err := lines.ReadString('\n')
			if err != nil {
				equal(t, "the end of the stream", err, io.EOF)
				return ""
			}
			event += strings.TrimLeft(line, ":\n")
		}
		return event
	}
}

func TestLiveClicks(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	s.Register(t, `{"handle": "other"}`)
	s.Bulk(t, `{"url": "example.com", "code": "a", "tags": ["print"]}`, coded("b"), `{"url": "example.com", "code": "c", "space": "other"}`)
	key := s.MakeKey(t, `{"space": "other", "role": "viewer"}`)
	all, some, revoked := follow(t, s, ""), follow(t, s, "tag=print&country=DE"), follow(t, s.As(key.Secret), "")
	s.Call(t, fmt.Sprint("DELETE /keys/", key.ID), "").Has(t, 204)
	expect := func(event string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if !strings.Contains(event, part) {
				t.Errorf("the event %q lacks %s", event, part)
			}
		}
	}
	s.Visit(t, "/c")
	s.Visit(t, "/a", "User-Agent: curl/8")
	s.Visit(t, "/b", "X-Forwarded-For: "+inGermany)
	s.Visit(t, "/a", "X-Forwarded-For: "+inJapan)
	s.Visit(t, "/a", "X-Forwarded-For: "+inGermany)
	expect(all(), "event: click\n", `"code":"b"`)
	expect(all()+all(), `"country":"JP"`, `"country":"DE"`)
	expect(some(), `"code":"a"`, `"country":"DE"`, `"browser":"Chrome"`)
	expect(revoked(), "event: error\n", "invalid_key")
	equal(t, "after the error", revoked(), "")
	s.Stop()
	equal(t, "after a stop", all()+some(), "")
}
