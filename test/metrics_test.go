package test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client/tcp"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/process"
	pb "github.com/jaunt/jaunt/proto"
)

func withMetrics(s *config.Settings) { s.MetricsListen, s.RPCListen = "127.0.0.1:0", "127.0.0.1:0" }

func scrapeText(t *testing.T, address string) string {
	t.Helper()
	answer, err := process.NewClient("http://"+address, "").Visit(http.MethodGet, "-/metrics", http.Header{"Connection": {"close"}})
	if check(t, err); answer.Status != http.StatusOK {
		t.Fatalf("a scrape gave %d: %s", answer.Status, answer.Body)
	}
	return string(answer.Body)
}

// scrape maps each series, with its labels, to its value.
func scrape(t *testing.T, address string) map[string]float64 {
	t.Helper()
	series := map[string]float64{}
	for line := range strings.Lines(scrapeText(t, address)) {
		if space := strings.LastIndexByte(line, ' '); line[0] != '#' {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
			check(t, err)
			series[line[:space]] = value
		}
	}
	return series
}

// awaitSeries scrapes until the series have these values.
func awaitSeries(t *testing.T, address string, want map[string]float64) (got map[string]float64) {
	t.Helper()
	var wrong []string
	err := process.Poll(t.Context(), 100*time.Millisecond, func() (bool, error) {
		got, wrong = scrape(t, address), nil
		for name, value := range want {
			if have, found := got[name]; !found || have != value {
				wrong = append(wrong, fmt.Sprintf("%s is %v (present: %t), want %v", name, have, found, value))
			}
		}
		return len(wrong) == 0, nil
	})
	if err != nil {
		t.Fatal(strings.Join(wrong, "\n"))
	}
	return got
}

func TestMetricsCountWhatHappened(t *testing.T) {
	t.Parallel()
	apitest.RunWithWarehouses(t, func(t *testing.T, s *apitest.Server) {
		for _, code := range []string{"hush-1", "hush-2", "hush-3", "hush-4"} {
			s.Create(t, `{"url": %s, "code": %s}`, "https://"+code+".example/", code)
		}
		s.Call(t, "POST /blocklist", `{"host": "hush-3.example"}`).Has(t, http.StatusCreated)
		s.Call(t, "POST /links", `{"url": "https://hush-3.example/"}`).Refuses(t, 422, "blocked")
		s.Create(t, `{"url": "https://example.com/"}`)
		s.Call(t, "POST /links", `{"url": "https://example.com/"}`).Refuses(t, 403, "quota_exceeded")
		s.Delete(t, "hush-4")
		for _, code := range []string{"hush-1", "hush-1", "hush-2", "hush-3", "hush-3", "hush-4", "hush-5"} {
			s.Visit(t, "/"+code, "User-Agent: "+browser)
		}
		// A body takes a visit off the listener's fast path.
		s.Send(t, http.MethodGet, "/hush-1", strings.NewReader("x"), "User-Agent: "+browser).Has(t, http.StatusFound)
		s.Call(t, "GET /spaces/1", "").Has(t, http.StatusOK)
		s.As("wrong").Call(t, "GET /links/hush-1", "").Has(t, http.StatusUnauthorized)
		for _, path := range []string{"/api/v1/hush", "/api/v1//links/hush", "/-/hush", "/@hush", "/rest/v3/hush", "/api/segment/get/hush"} {
			s.Visit(t, path)
			s.Send(t, "HUSH", path, nil)
		}

		calls, err := tcp.Dial(t.Context(), s.RPCAddress, s.Key, tcp.Options{})
		check(t, err)
		defer calls.Close()
		for i := range 25 {
			_, err := calls.CreateSequence(t.Context(), &pb.CreateSequence{Name: fmt.Sprint("orders", i)})
			check(t, err)
			_, err = calls.NextIDs(t.Context(), &pb.NextIds{Sequence: fmt.Sprint("orders", i)})
			check(t, err)
		}
		if _, err := calls.NextIDs(t.Context(), &pb.NextIds{Sequence: "hush"}); err == nil {
			t.Error("an unknown sequence gave an ID")
		}
		s.AwaitClicks(t)

		got := awaitSeries(t, s.MetricsAddress, map[string]float64{
			`jaunt_redirects_total{outcome="redirected"}`: 4, `jaunt_redirects_total{outcome="blocked"}`: 2,
			`jaunt_redirects_total{outcome="gone"}`: 1, `jaunt_redirects_total{outcome="not_found"}`: 1,
			`jaunt_redirects_total{outcome="failed"}`: 0, `jaunt_redirect_duration_seconds_count`: 7,
			`jaunt_requests_total{protocol="http",route="POST /api/v1/links",status="2xx"}`:       5,
			`jaunt_requests_total{protocol="http",route="POST /api/v1/links",status="4xx"}`:       2,
			`jaunt_requests_total{protocol="http",route="GET /api/v1/links/{code}",status="4xx"}`: 1,
			`jaunt_requests_total{protocol="http",route="GET /api/v1/spaces/{id}",status="2xx"}`:  1,
			`jaunt_requests_total{protocol="tcp",route="next_ids",status="4xx"}`:                  1,
			`jaunt_request_duration_seconds_count{protocol="tcp",route="next_ids"}`:               26,
			`jaunt_refusals_total{code="blocked"}`:                                                1, `jaunt_refusals_total{code="quota_exceeded"}`: 1,
			`jaunt_blocked_links`: 1, `jaunt_blocklist_entries{source="own"}`: 1,
			`jaunt_clicks_stored_total`: 4, `jaunt_clicks_dropped_total`: 0, `jaunt_daily_active_links`: 2,
			`jaunt_quota_used_ratio{holder="space",quota="links"}`:           0.8,
			`jaunt_quota_holders{holder="space",quota="links",state="near"}`: 1,
			`jaunt_quota_holders{holder="space",quota="links",state="full"}`: 0,
			`jaunt_segment_headroom_ids{sequence="(other)"}`:                 999, `jaunt_segment_headroom_ratio{sequence="(other)"}`: 0.999,
			`jaunt_reading_up{reading="database"}`: 1,
		})
		named := 0
		for name := range got {
			if strings.Contains(strings.ToLower(name), "hush") {
				t.Errorf("a caller has chosen the label of %s", name)
			}
			if strings.HasPrefix(name, `jaunt_segment_headroom_ids{sequence="orders`) {
				named++
			}
		}
		// The first segment of links has 1,000 IDs, and six lower-case characters serve 36^6/10.
		if used := got[`jaunt_code_space_used_ratio{alphabet="lowercase",length="6"}`] * 217_678_233.6; named != 20 || used < 1000 || used > 10_000 {
			t.Errorf("%d sequences are named, and %v IDs of links are used", named, used)
		}
	}, withMetrics, func(s *config.Settings) { s.SpaceQuotas = quota.Limits{quota.Links: 5} })
}
