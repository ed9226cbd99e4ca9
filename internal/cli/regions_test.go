package cli

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func shellAt(t *testing.T, address, key string) shell {
	return shell{t: t, environ: []string{"JAUNT_URL=" + address, "JAUNT_KEY=" + key}}
}

func TestRegionCommandsWithoutRegions(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	sh.run("regions").want(exitSuccess, "^$", "no regions")
	sh.run("regions", "conflicts", "--json").want(exitSuccess, `^\{"items":\[\]`, "^$")
	sh.run("check", "--regions", "--lower-counters").want(exitUsage, "^$", "lower-counters")
	sh.run("check", "--regions").want(exitFailure, "^$", "without --region")
	sh.run("regions", "retire", "2").want(exitUsage, "^$", "needs --yes")
	sh.run("regions", "home", "jaunt.codes", "17").want(exitUsage, "^$", "from 1 to 16")
}

func TestRegionCommands(t *testing.T) {
	t.Parallel()
	regions, network := apitest.StartRegions(t, 2)
	first, second := shellAt(t, regions[0].URL, regions[0].Key), shellAt(t, regions[1].URL, regions[1].Key)
	second.run("regions").want(exitSuccess, `(?s)\n1 +(up|behind) +\d.*\n2 +here`, "^$")
	second.run("regions", "home", "jaunt.handles", "1").want(exitSuccess, "Home region +1", "^$")
	second.run("regions", "home", "jaunt.handles", "--json").want(exitSuccess, `"region":1`, "^$")
	second.run("regions", "home", "jaunt.handles", "none").want(exitSuccess, "Home region +none", "^$")
	second.run("namespaces", "create", "nicks", "--home-region", "2").want(exitSuccess, "Home region +2", "^$")
	second.run("regions", "parked").want(exitSuccess, "^$", "No parked messages")
	second.run("regions", "accept-clocks", "--json").want(exitSuccess, `"applied":0`, "^$")

	network.Isolate(2, (*servers.Proxy).Cut)
	first.run("shorten", "example.com/first", "--code", "spring").want(exitSuccess, `^\S+/spring\n$`, `"spring" is provisional`)
	first.run("links").want(exitSuccess, "active,provisional", "^$")
	first.run("links", "show", "spring").want(exitSuccess, "Provisional +yes", "^$")
	first.run("qr", "spring", "--json").want(exitSuccess, `"provisional":true`, "is provisional")
	first.reading("example.com/hashed\n").run("shorten", "-", "--scheme", "hash").want(exitSuccess, `^\S+\n$`, "provisional codes: 1")
	first.run("check", "--regions").want(exitFailure, "does not answer", "region 2 could not be checked")

	// The answer to the creation is held back until its code is lost, so that the outcome is no matter of speed.
	target, _ := url.Parse(regions[1].URL)
	relay := httputil.NewSingleHostReverseProxy(target)
	relay.ModifyResponse = func(answer *http.Response) error {
		if answer.Request.Method == http.MethodPost {
			network.Heal()
			testkit.Until(t, "the code is lost", func() bool { return strings.Contains(second.run("regions", "conflicts").stdout, "spring-") })
		}
		return nil
	}
	slow := httptest.NewServer(relay)
	defer slow.Close()
	made := shellAt(t, slow.URL, regions[1].Key).run("shorten", "example.com/second", "--code", "spring").
		want(exitSuccess, `^\S+/spring-\w+\n$`, `gave the code "spring" out first`)
	regions[1].Visit(t, strings.TrimPrefix(made.lines()[0], regions[1].URL)).LeadsTo(t, "https://example.com/second")
	second.run("regions").want(exitSuccess, "", "Open conflicts: 1")
	lost := decoded[client.Page[client.Conflict]](t, second.run("regions", "conflicts", "--json").stdout).Items[0]
	second.run("regions", "conflicts", "dismiss", decimal(lost.ID)).want(exitSuccess, "^$", "Dismissed")
	second.run("regions", "conflicts").want(exitSuccess, "^$", "No conflicts")

	testkit.Until(t, "the regions agree", func() bool { return first.run("check", "--regions", "--dry-run").status == exitSuccess })
	first.run("check", "--regions").want(exitSuccess, `(?s)\n1 .*\n2 `, "The regions agree")
	first.run("regions", "retire", "2", "--yes", "--json").want(exitSuccess, `"regions":\[\{"region":1,[^{]*\]`, "Region 2 is retired")
	first.run("regions").want(exitSuccess, `\n2 +retired`, "")
}

func TestCheckReportsWhatRemains(t *testing.T) {
	const differing, equal = `"differing_buckets":2,"repaired":3`, `"differing_buckets":0`
	for _, c := range []struct {
		flag, repairing, comparing string
		status                     int
		row                        string
	}{
		{"--json=false", differing, equal, exitSuccess, `\n2 +0 +3 +0 +0 `},
		{"--json=false", differing, `"differing_rows":1`, exitFailure, `\n2 +0 +3 +1 +0 `},
		{"--dry-run", equal, `"differing_buckets":2`, exitFailure, `\n2 +0 +0 +0 +2 `},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			finding := map[bool]string{false: c.repairing, true: c.comparing}[r.URL.Query().Has("dry_run")]
			w.Header().Set("Content-Type", "application/jsonl")
			_, _ = w.Write([]byte(`{"progress":0}` + "\n" + `{"summary":{"regions":[{"region":2,` + finding + `}]}}`))
		}))
		shellAt(t, server.URL, "key").run("check", "--regions", c.flag).want(c.status, c.row, "")
		server.Close()
	}
}
