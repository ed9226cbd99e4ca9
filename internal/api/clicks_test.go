package api_test

import (
	"bytes"
	"net"
	"net/http"
	"net/netip"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

const iPhone = "User-Agent: Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) " +
	"Version/17.5 Mobile/15E148 Safari/604.1"

// These addresses are only ever written in headers.
const inGermany, inGermanyV6, inJapan = "130.149.7.201", "2001:638:809::1", "133.11.0.1"

func TestWhatCounts(t *testing.T) {
	t.Parallel()
	apitest.EachWarehouse(t, func(t *testing.T, s *apitest.Server) {
		s.Bulk(t, coded("x"), coded("odd"), coded("gone"))
		s.Delete(t, "gone")
		s.Send(t, http.MethodHead, "/x", nil, "User-Agent: "+apitest.Chrome).LeadsTo(t, site+"x")
		for _, prefetch := range []string{"Sec-Purpose: prefetch;prerender", "Purpose: prefetch", "X-Moz: prefetch", "X-Purpose: preview"} {
			s.Visit(t, "/x", prefetch).LeadsTo(t, site+"x")
		}
		s.Send(t, http.MethodPost, "/x", nil).Has(t, 405)
		s.Visit(t, "/gone").Has(t, 410)
		s.Visit(t, "/unknown").Has(t, 404)
		s.Get(t, "x")
		equal(t, "before any visit", s.Stats(t, ""), apitest.Totals{})

		for _, bot := range []string{"", "curl/8.5.0", "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"} {
			s.Visit(t, "/x", "User-Agent: "+bot).LeadsTo(t, site+"x")
		}
		s.Visit(t, "/x")
		s.Visit(t, "/X.")
		s.Visit(t, "/x", iPhone)
		answer := s.Visit(t, "/x", "X-Forwarded-For: "+inJapan)
		equal(t, "Cache-Control", answer.Header["Cache-Control"], []string{"no-store"})
		equal(t, "cookies", answer.Header["Set-Cookie"], nil)

		for _, odd := range []string{
			"User-Agent: " + apitest.Chrome + strings.Repeat(" é", 10000), "User-Agent: " + apitest.Chrome + "\xff\xfe",
			"Referer: " + other + strings.Repeat("é", 20000), "Referer: " + other + "\xff", "Accept-Language: \xff",
		} {
			s.Visit(t, "/odd?utm_source=%FF%00", odd).Has(t, 302)
		}
		for range 2 {
			equal(t, "totals", s.Stats(t, "code=x"), apitest.Totals{Clicks: 4, Visitors: 3, Addresses: 2, Bots: 3})
			equal(t, "clicks with odd headers", s.Stats(t, "code=odd").Clicks, 5)
			equal(t, "clicks with a repaired referrer", s.Stats(t, "referrer=example.org").Clicks, 2)
			equal(t, "clicks on the link", s.Get(t, "x").Clicks, 4)
			s.Restart()
		}
		s.Visit(t, "/x", iPhone)
		equal(t, "a visitor who returns after a restart", s.Stats(t, "code=x"), apitest.Totals{Clicks: 5, Visitors: 3, Addresses: 2, Bots: 3})
	})
}

func TestTrustedProxies(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		check := func(countries map[string]string) {
			codes := map[string]string{}
			for header := range countries {
				codes[header] = s.Create(t, `{"url": %s}`, site).Code
				s.Visit(t, "/"+codes[header], header).LeadsTo(t, site)
			}
			for header, want := range countries {
				got := ""
				for _, country := range []string{"DE", "JP"} {
					got += strings.Repeat(country, int(s.Stats(t, "code="+codes[header]+"&country="+country).Clicks))
				}
				equal(t, header, got, want)
				equal(t, "clicks with "+header, s.Stats(t, "code="+codes[header]).Clicks, 1)
			}
		}
		const chain = "X-Forwarded-For: " + inJapan + ", " + inGermany
		check(map[string]string{
			chain: "DE", chain + ", 127.0.0.1": "DE", chain + ", 10.0.0.1": "", chain + ":4711": "DE", "X-Forwarded-For: nonsense": "",
			"X-Forwarded-For: " + inJapan + ", " + inGermanyV6: "DE", `Forwarded: for="[` + inGermanyV6 + `]:80"`: "DE",
			"X-Real-IP: " + inJapan: "JP", "CF-Connecting-IP: " + inJapan: "",
		})
		s.Restart(func(s *config.Settings) { s.TrustedProxies = []string{"loopback", "private", "130.149.0.0/16"} })
		check(map[string]string{chain + ", 10.0.0.1": "JP"})
		s.Restart(func(s *config.Settings) { s.TrustedProxies = []string{"private"} })
		check(map[string]string{chain: "", "X-Real-IP: " + inJapan: "", "Forwarded: for=" + inJapan: ""})
	})
}

func TestAddressesStayInNoFile(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		s.Bulk(t, coded("x"))
		s.Visit(t, "/x", "X-Forwarded-For: "+inGermanyV6)
		equal(t, "clicks", s.Stats(t, "country=DE").Clicks, 1)
		s.Stop()
		inNoFile(t, s.Data, inGermanyV6, string(netip.MustParseAddr(inGermanyV6).AsSlice()))
	})
}

func TestStatsFilters(t *testing.T) {
	t.Parallel()
	apitest.RunWithWarehouses(t, func(t *testing.T, s *apitest.Server) {
		s.Bulk(t,
			`{"code": "a", "url": "example.com/?utm_source=print&utm_campaign=spring+sale", "tags": ["one", "both"], "source": "poster"}`,
			`{"code": "b", "url": "example.com", "tags": ["both"], "external_id": "user-7"}`)
		s.Visit(t, "/a", iPhone, "X-Forwarded-For: "+inGermany, "Accept-Language: de,en;q=0.8", "Referer: https://news.example/a?b")
		s.Visit(t, "/a?utm_source=mail&utm_medium=email", "X-Forwarded-For: "+inGermany)
		s.Edit(t, "a", `{"source": "flyer"}`)
		s.Visit(t, "/a", iPhone, "X-Forwarded-For: "+inJapan)
		s.Visit(t, "/b")
		for query, want := range map[string]int64{
			"": 4, "space=main": 4, "code=a": 3, "tag=one": 3, "tag=both": 4, "tag=none": 0, "code=b&tag=one": 0, "code=b&tag=both": 1,
			"external_id=user-7": 1, "external_id=user-7&tag=one": 0, "country=DE": 2, "country=DE&device=mobile": 1, "device=desktop": 2,
			"device=tablet": 0, "os=iOS": 2, "browser=Chrome": 2, "language=de": 1, "referrer=news.example": 1, "source=poster": 2,
			"source=flyer": 1, "utm_source=print": 2, "utm_source=mail": 1, "utm_medium=email": 1, "utm_campaign=spring+sale": 3,
			"region=Tyrol": 0, "city=Berlin": 0, "variant=a": 0, "country=%27+OR+1=1+--": 0,
			"from=2020-01-01&to=9999-12-31": 4, "to=2020-01-01": 0, "from=0001-01-01": 4,
		} {
			equal(t, query, s.Stats(t, query).Clicks, want)
		}
	})
}

// plantClicks gives a link one click in the middle of every quarter hour of 2025.
func plantClicks(t *testing.T, s *apitest.Server, l apitest.Link) {
	t.Helper()
	batch := click.Batch{Journal: "00000000-0000-4000-8000-000000000001", Texts: []string{""}}
	for at := time.Date(2025, 1, 1, 0, 7, 30, 0, time.UTC); at.Year() == 2025; at = at.Add(15 * time.Minute) {
		batch.Rows = append(batch.Rows, click.Row{Offset: batch.To, At: at.UnixMicro(), LinkID: l.ID, SpaceID: l.Space})
		batch.To++
	}
	plantBatch(t, s, &batch)
}

func TestDaysAreDaysInTheViewersZone(t *testing.T) {
	t.Parallel()
	apitest.EachWarehouse(t, func(t *testing.T, s *apitest.Server) {
		plantClicks(t, s, s.Create(t, `{"url": %s}`, site))
		day := func(date, zone string) string { return "from=" + date + "&to=" + date + "&tz=" + zone }
		for query, hours := range map[string]float64{
			"": 365 * 24, day("2025-03-30", "UTC"): 24, day("2025-03-30", "Europe/Berlin"): 23, day("2025-10-26", "Europe/Berlin"): 25,
			day("2025-10-05", "Australia/Lord_Howe"): 23.5,
			// Santiago skips midnight, and Havana has it twice.
			day("2025-09-06", "America/Santiago"): 24, day("2025-09-07", "America/Santiago"): 23,
			day("2025-11-01", "America/Havana"): 24, day("2025-11-02", "America/Havana"): 25,
			day("2025-10-25", "Atlantic/Azores"): 24, day("2025-10-26", "Atlantic/Azores"): 25,
			day("2025-01-01", "Asia/Kathmandu"): 18.25, "from=2026-01-01&tz=Asia/Kathmandu": 5.75, "to=2024-12-31&tz=America/New_York": 5,
			"to=2025-01-01T06:45:00%2B05:45": 1, "to=2025-01-01T06:45:00+05:45&tz=Europe/Berlin": 1,
			"from=2025-06-01T00:07:30Z&to=2025-06-01T00:22:30Z": 0.25,
		} {
			equal(t, query, s.Stats(t, query).Clicks, int64(hours*4))
		}
	})
}

func TestCachedRedirectAllocatesNothing(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector makes pools drop things at random")
	}
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		s.Create(t, `{"url": %s, "code": "Hot", "source": "mail"}`, site+"?utm_source=print&id=1#top")
		s.Create(t, `{"url": %s, "code": "Hot", "domain": "two.example"}`, site)
		addEntry(t, s, `{"host": "bad.example"}`)
		addEntry(t, s, `{"prefix": "https://example.net/bad"}`)
		apitest.Made[struct{}](t, s, "/review/verdicts", `{"verdict": "ban_account", "account": %d}`, s.NewUser(t, "mallory").ID)
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		if err := conn.SetDeadline(time.Now().Add(time.Minute)); err != nil {
			t.Fatal(err)
		}
		var visits int64
		for _, c := range []struct{ target, host string }{
			{"/Hot", "sho.example"}, {"/Hot?utm_source=mail&a=1", "sho.example"}, {"/hot).", "sho.example"},
			{"/Hot", "two.example"}, {"/Hot", "two.example:443"}, {"/Hot", "127.0.0.1:8080"},
		} {
			if c.target == "/hot)." && s.Shared() {
				// Another node may just have made that very code, so this one has to ask.
				c.target = "/Hot"
			}
			request := []byte("GET " + c.target + " HTTP/1.1\r\nHost: " + c.host + "\r\n" + iPhone + "\r\nReferer: " + other +
				"\r\nX-Forwarded-For: " + inGermany + "\r\n\r\n")
			answer := make([]byte, 1024)
			visit := func() {
				visits++
				_, err := conn.Write(request)
				for size, n := 0, 0; err == nil && !bytes.HasSuffix(answer[:size], []byte("\r\n\r\n")); size += n {
					n, err = conn.Read(answer[size:])
				}
				if err != nil || !bytes.HasPrefix(answer, []byte("HTTP/1.1 302")) {
					t.Fatalf("%q, %v", answer, err)
				}
			}
			// The count covers the whole process, so a burst of background work spoils a try. A redirect's own would spoil all.
			allocations := 1.0
			for try := 0; try < 5 && allocations > 0; try++ {
				allocations = testing.AllocsPerRun(1000, visit)
			}
			equal(t, "allocations for "+c.host+c.target, allocations, 0)
		}
		equal(t, "clicks", s.Stats(t, "").Clicks, visits)
	}, withBaseURL("https://sho.example"), withDomains("two.example"))
}
