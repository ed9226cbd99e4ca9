package api_test

import (
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func scrapes(t *testing.T, a apitest.Answer, series ...string) {
	t.Helper()
	a.Has(t, 200)
	for _, line := range series {
		if !strings.Contains(a.Body, "\n"+line) {
			t.Errorf("the metrics lack %s", line)
		}
	}
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", func(s *config.Settings) { s.MetricsListen = "127.0.0.1:0" })
	s.Visit(t, "/-/metrics").Refuses(t, 401, "missing_key")
	s.Visit(t, "/-/metrics", "Authorization: Bearer "+s.NewUser(t, "ada").Secret()).Refuses(t, 403, "forbidden")
	keyed := s.Visit(t, "/-/metrics", "Authorization: Bearer "+s.Key)
	scrapes(t, keyed, "go_goroutines ", "process_cpu_seconds_total ")
	equal(t, "figures of regions", strings.Contains(keyed.Body, "jaunt_region"), false)

	s.URL = "http://" + s.MetricsAddress
	scrapes(t, s.Visit(t, "/-/metrics"), "go_goroutines ")
	s.Call(t, "GET /links", "").Has(t, 404)
}

func TestMetricsOfRegions(t *testing.T) {
	t.Parallel()
	regions, _ := apitest.StartRegions(t, 2)
	s := regions[1]
	s.Restart(func(s *config.Settings) { s.Roles.API = false })
	s.Call(t, "GET /links", "").Refuses(t, 503, "wrong_role")
	scrapes(t, s.Visit(t, "/-/metrics", "Authorization: Bearer "+s.Key), "jaunt_region_number 2", `jaunt_region_up{peer="1"} `,
		`jaunt_region_lag_seconds{peer="1"} `, `jaunt_region_backlog_records{peer="1"} `, `jaunt_region_parked_messages{peer="1"} 0`,
		`jaunt_region_open_conflicts{kind="code"} 0`)
}
