package test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func projectFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(testkit.Root(t), path))
	check(t, err)
	return string(content)
}

// matches returns what the pattern's group matches, sorted and once each.
func matches(pattern, text string) (all []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func prometheusCommand(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		testkit.Missing(t, program+" is absent; install the Debian package prometheus")
	}
	cmd := exec.Command(program, args...)
	cmd.Dir = filepath.Join(testkit.Root(t), "deploy", "monitoring")
	process.EndWithParent(cmd)
	return cmd
}

func promtool(t *testing.T, input string, args ...string) {
	t.Helper()
	cmd := prometheusCommand(t, "promtool", args...)
	cmd.Stdin = strings.NewReader(input)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("promtool %s: %v\n%s", args, err, output)
	}
}

func TestEveryAlertIsTestedAndExplained(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	alerts := matches(`alert: (\w+)`, projectFile(t, "deploy/monitoring/rules.yml"))
	tested := matches(`alertname: (\w+)`, projectFile(t, "deploy/monitoring/rules_test.yml"))
	explained := matches("`(Jaunt\\w+)`", projectFile(t, "docs/metrics.md"))
	if len(alerts) == 0 || !slices.Equal(alerts, tested) || !slices.Equal(alerts, explained) {
		t.Errorf("the alerts are\n%s\nthe tested ones\n%s\nand the manual has\n%s", alerts, tested, explained)
	}
	promtool(t, "", "check", "config", "prometheus.yml")
	promtool(t, "", "test", "rules", "rules_test.yml")
}

// startPrometheus scrapes the nodes with the shipped settings, but faster.
func startPrometheus(t *testing.T, nodes []*apitest.Server) *process.Client {
	t.Helper()
	var targets []string
	for _, node := range nodes {
		targets = append(targets, node.MetricsAddress)
	}
	dir := t.TempDir()
	settings := strings.NewReplacer(`"127.0.0.1:9464"`, `"`+strings.Join(targets, `", "`)+`"`, "scrape_interval: 15s", "scrape_interval: 1s",
		"rules.yml", filepath.Join(testkit.Root(t), "deploy/monitoring/rules.yml")).Replace(projectFile(t, "deploy/monitoring/prometheus.yml"))
	check(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(settings), 0o600))
	port, err := servers.FreePort()
	check(t, err)
	cmd := prometheusCommand(t, "prometheus", "--config.file", filepath.Join(dir, "prometheus.yml"), "--storage.tsdb.path", dir,
		"--web.listen-address", "127.0.0.1:"+port, "--log.level", "warn")
	cmd.Stderr = t.Output()
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return process.NewClient("http://127.0.0.1:"+port, "")
}

// hasData says why a query gives no number, or else nothing.
func hasData(prometheus *process.Client, query string) error {
	answer, err := process.Call[struct {
		Data struct {
			Result []struct{ Value [2]json.RawMessage }
		}
	}](prometheus, process.Request{Method: http.MethodGet, Path: "/query?query=" + url.QueryEscape(query)})
	if err != nil {
		return err
	}
	for _, sample := range answer.Data.Result {
		if string(sample.Value[1]) != `"NaN"` {
			return nil
		}
	}
	return fmt.Errorf("%s gives no data", query)
}

func TestTheDashboardTheRulesAndTheManualFitARealInstallation(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	pair := servers.Replicate(t, servers.PostgresStandby)
	urls, redis, receiver := newReplicatedDatabase(t, pair), servers.OwnRedis(t), receiveTraces(t)
	node := apitest.Start(t, urls[0], withMetrics, func(s *config.Settings) {
		s.BackupTo = t.TempDir()
		s.DatabaseReplicas, s.Redis, s.TraceEndpoint = urls[1], redis.URL, receiver.URL+"/v1/traces"
	})
	regions, _ := apitest.StartRegions(t, 2, withMetrics)
	prometheus := startPrometheus(t, append(regions, node))
	work := func(t *testing.T) {
		node.Visit(t, "/"+node.Create(t, `{"url": "https://example.com/"}`).Code, "User-Agent: "+browser).Has(t, http.StatusFound)
	}

	t.Run("a replica that stands still shows its lag", func(t *testing.T) {
		const lag = `jaunt_replica_lag_seconds{replica="1"}`
		caughtUp := map[string]float64{`jaunt_replica_up{replica="1"}`: 1, lag: 0}
		awaitSeries(t, node.MetricsAddress, caughtUp)
		check(t, pair[1].PauseReplay())
		work(t)
		check(t, process.Poll(t.Context(), 200*time.Millisecond, func() (bool, error) { return scrape(t, node.MetricsAddress)[lag] > 2, nil }))
		check(t, pair[1].ResumeReplay())
		awaitSeries(t, node.MetricsAddress, caughtUp)
	})

	t.Run("every query of the dashboard gives data", func(t *testing.T) {
		var dashboard struct {
			Templating struct{ List []struct{ Query string } }
			Panels     []struct {
				Type, Title string
				Targets     []struct{ Expr string }
			}
		}
		check(t, json.Unmarshal([]byte(projectFile(t, "deploy/monitoring/dashboard.json")), &dashboard))
		queries := matches(`^label_values\((\w+), job\)$`, dashboard.Templating.List[1].Query)
		if len(queries) != 1 {
			t.Fatal("the dashboard does not list the jobs")
		}
		variables := strings.NewReplacer("$job", "jaunt", "$__rate_interval", "1m", "$__range", "6h")
		for _, panel := range dashboard.Panels {
			if panel.Type != "row" && len(panel.Targets) == 0 {
				t.Errorf("the panel %s has no query", panel.Title)
			}
			for _, target := range panel.Targets {
				queries = append(queries, variables.Replace(target.Expr))
			}
		}
		var lack error
		err := process.Poll(t.Context(), 250*time.Millisecond, func() (bool, error) {
			work(t)
			queries = slices.DeleteFunc(queries, func(query string) bool {
				err := hasData(prometheus, query)
				lack = cmp.Or(err, lack)
				return err == nil
			})
			return len(queries) == 0, nil
		})
		if err != nil {
			t.Fatal(lack)
		}
	})

	t.Run("the rules and the manual name what is exported", func(t *testing.T) {
		awaitSeries(t, regions[0].MetricsAddress, map[string]float64{"jaunt_region_gathering_up": 1})
		texts := []string{scrapeText(t, node.MetricsAddress), scrapeText(t, regions[0].MetricsAddress)}
		exported := map[string]bool{}
		for _, text := range texts {
			promtool(t, text, "check", "metrics")
			for _, name := range matches(`# TYPE (jaunt_\w+)`, text) {
				exported[name] = true
			}
		}
		listed := matches("`(jaunt_\\w+)", projectFile(t, "docs/metrics.md"))
		if all := slices.Sorted(maps.Keys(exported)); !slices.Equal(listed, all) {
			t.Errorf("docs/metrics.md lists\n%s\nbut the nodes export\n%s", listed, all)
		}
		// With their labels, so that a renamed route or a bucket that is gone cannot silence an alert.
		for _, selector := range matches(`[ (](jaunt_\w+(?:\{[^}]*\})?)`, projectFile(t, "deploy/monitoring/rules.yml")) {
			eventually(t, selector+" of the rules", func() (bool, error) { return hasData(prometheus, selector) == nil, nil })
		}
	})
}
