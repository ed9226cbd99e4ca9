package test

import (
	"database/sql"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/server"
	"github.com/jaunt/jaunt/internal/server/servertest"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// onPostgres is for slow tests of nodes that depend on no dialect.
func onPostgres(t *testing.T, test func(t *testing.T, database string)) {
	t.Helper()
	testkit.Slow(t)
	t.Parallel()
	servers.OnPostgres(t, test)
}

// startRole runs a node within the test, where it can do without a warehouse on a server.
func startRole(t *testing.T, database string, roles config.Roles, adjust ...func(*config.Settings)) *apitest.Server {
	t.Helper()
	return apitest.Start(t, database, append(adjust, func(s *config.Settings) {
		s.Roles, s.BaseURL, s.OutboundAllow = roles, "http://go.example.com", outbound.Ranges{netip.MustParsePrefix("127.0.0.1/32")}
	})...)
}

func TestEachRoleAnswersItsOwnRequests(t *testing.T) {
	onPostgres(t, func(t *testing.T, database string) {
		network := servers.NewProxy(t, database)
		redirect, api := startRole(t, network.URL, config.Roles{Redirect: true}), startRole(t, network.URL, config.Roles{API: true})
		worker := startRole(t, network.URL, config.Roles{Worker: true})
		front := api.As(api.Key)
		front.Server = &servertest.Server{URL: startExampleProxy(t, []string{redirect.URL}, []string{api.URL})}

		const site = "https://example.com/"
		for _, code := range []string{"sale", "api/docs", "API/v1", "rest/healthy", "-x"} {
			front.Create(t, `{"url": %s, "code": %s}`, site, code)
		}
		front.Create(t, `{"url": %s, "code": "locked", "password": "open sesame"}`, site)
		front.Call(t, "PATCH /spaces/@main", `{"public": true}`).Has(t, http.StatusOK)
		front.Call(t, "PATCH /domains/go.example.com", `{"assetlinks": "[]"}`).Has(t, http.StatusOK)

		nodes := map[string]*apitest.Server{"redirect": redirect, "api": api, "worker": worker, "proxy": front}
		for _, c := range []struct {
			request string
			status  int
			roles   string
		}{
			{"GET /sale", 302, "redirect"}, {"HEAD /sale", 302, "redirect"}, {"GET /api/docs", 302, "redirect"},
			{"GET /API/v1", 302, "redirect"}, {"GET /rest/healthy", 302, "redirect"}, {"GET /-x", 302, "redirect"},
			{"GET /", 302, "redirect"}, {"GET /unknown", 404, "redirect"}, {"POST /locked", 303, "redirect"},
			{"GET /@main", 200, "redirect api"}, {"GET /-/report", 200, "redirect api"}, {"GET /-/report/sent", 200, "redirect api"},
			{"GET /.well-known/assetlinks.json", 200, "redirect api"},
			{"GET /api/v1/links", 200, "api"}, {"GET /api/v1/spaces/1", 200, "api"}, {"GET /api/v1/stats", 200, "api"},
			{"GET /api/v1/clicks/live?seconds=0.01", 503, "api"}, {"GET /api/v1/openapi.json", 200, "api"},
			{"GET /api/segment/get/none", 404, "api"}, {"GET /rest/health", 200, "api"}, {"GET /rest/v3/visits", 401, "api"},
			{"GET /yourls-api.php", 403, "api"}, {"GET /-/sign-in", 200, "api"}, {"GET /-/docs", 200, "api"}, {"GET /-/app/app.js", 200, "api"},
			{"GET /-/healthy", 200, "redirect api worker"}, {"GET /-/ready", 200, "redirect api worker"},
			{"GET /-/assets/forms.css", 200, "redirect api worker"}, {"GET /-/app/icon.svg", 200, "redirect api worker"},
			{"GET /robots.txt", 200, "redirect api worker"}, {"GET /api/v1/status", 200, "redirect api worker"},
			{"GET /api/v1/blocklist/status", 200, "redirect api worker"},
		} {
			method, target, _ := strings.Cut(c.request, " ")
			for role, node := range nodes {
				var form io.Reader
				if method == http.MethodPost {
					form = strings.NewReader("password=open+sesame")
				}
				ask := func() apitest.Answer {
					return node.Send(t, method, target, form, "Authorization: Bearer "+api.Key, "Content-Type: application/x-www-form-urlencoded")
				}
				own := role == "proxy" || strings.Contains(c.roles, role)
				if own && c.roles == "redirect api" {
					// These show an edit, which reaches the others a moment later.
					awaitStatus(t, c.status, ask)
				} else if got := ask(); own && got.Status != c.status || !own && (got.Status != 503 || got.Header.Get("Retry-After") == "") {
					t.Errorf("on %s, %v", role, got)
				}
			}
		}
		redirect.Call(t, "POST /links", `{"url": "https://example.com/"}`).Refuses(t, 503, "wrong_role", "role api", "only redirect")
		api.Visit(t, "/sale").Shows(t, 503, "cannot be opened right now")
		api.Visit(t, "/-/ready?role=redirect").Refuses(t, 503, "wrong_role")

		all := startRole(t, network.URL, config.AllRoles)
		redirect.Visit(t, "/sale").LeadsTo(t, site)
		network.Cut()
		for node, status := range map[*apitest.Server]int{redirect: 200, api: 503, worker: 503, all: 503} {
			node.Visit(t, "/-/ready").Has(t, status)
		}
		all.Visit(t, "/-/ready?role=redirect").Has(t, 200)
		network.Restore()

		api.Stop()
		front.Visit(t, "/sale").LeadsTo(t, site)
		for _, page := range []string{"/@main", "/-/assets/profile.css", "/-/report", "/-/assets/forms.css", "/-/app/icon.svg"} {
			awaitStatus(t, 200, func() apitest.Answer { return front.Visit(t, page) })
		}
	})
}

// outside stands for every host that a worker calls. It keeps each call's path and body.
type outside struct {
	mu    sync.Mutex
	calls strings.Builder
}

func (o *outside) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.calls.WriteString(r.URL.Path + " " + string(body) + "\n")
	if r.URL.Path == "/review" {
		_, _ = io.WriteString(w, `{"verdict": "undecided"}`)
	} else {
		_, _ = io.WriteString(w, "<!doctype html><title>Found</title>")
	}
}

func (o *outside) heard() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.calls.String()
}

func TestOnlyWorkersDoTheJobsThatOtherNodesLeave(t *testing.T) {
	onPostgres(t, func(t *testing.T, database string) {
		var world outside
		host := httptest.NewServer(&world)
		t.Cleanup(host.Close)
		db, err := sql.Open("pgx", database)
		check(t, err)
		t.Cleanup(func() { db.Close() })
		ask := func(query string) (cell string) {
			check(t, db.QueryRowContext(t.Context(), "SELECT COALESCE(MAX(cell::text), '') FROM ("+query+") AS found (cell)").Scan(&cell))
			return cell
		}
		calling := func(s *config.Settings) { s.FetchTitles, s.ReviewURL = true, host.URL+"/review" }
		redirect, api := startRole(t, database, config.Roles{Redirect: true}, calling), startRole(t, database, config.Roles{API: true}, calling)
		post(t, api, "/webhooks", `{"url": %q, "events": ["link.created", "click.batch"]}`, host.URL+"/hook")

		// leaveWork returns a wait for all of it to be done.
		leaveWork := func(name string) (await func()) {
			link := api.Create(t, `{"url": %s, "code": %s, "tags": [%s]}`, host.URL+"/page-"+name, name, name)
			job := apitest.Made[client.Job](t, api, "/jobs", `{"filter": {"tag": %q}, "add_tags": ["done"]}`, name)
			api.Call(t, "DELETE "+api.Register(t, `{"handle": %q}`, name).Path(), "").Has(t, http.StatusNoContent)
			redirect.Visit(t, "/"+name).LeadsTo(t, link.URL)
			redirect.Send(t, "POST", "/-/report", strings.NewReader("reason=spam&url="+link.ShortURL),
				"Content-Type: application/x-www-form-urlencoded").Has(t, http.StatusSeeOther)
			return func() {
				testkit.Until(t, "the bulk job is done", func() bool {
					return apitest.Read[client.Job](t, api, "/jobs/"+strconv.FormatInt(job.ID, 10)).State == client.JobDone
				})
				testkit.Until(t, "the title is found", func() bool { return api.Get(t, name).Title == "Found" })
				testkit.Until(t, "the space is erased", func() bool { return ask("SELECT id FROM erasures WHERE passes = 0") == "" })
				for _, call := range []string{`/hook .*link\.created.*"` + name, `/hook .*click\.batch.*"` + name, `/review .*/page-` + name} {
					testkit.Until(t, "a call like "+call, func() bool { return regexp.MustCompile(call).MatchString(world.heard()) })
				}
			}
		}

		await := leaveWork("early")
		// That takes two seconds, in which a node that did any job would have done it.
		testkit.Until(t, "the redirect node has queued its click", func() bool { return ask("SELECT payload FROM webhook_deliveries") != "" })
		if world.heard() != "" || ask("SELECT id FROM link_jobs WHERE state <> 'running'") != "" || ask("SELECT id FROM erasures WHERE passes > 0") != "" {
			t.Fatalf("a job ran without a worker; the calls were %q", world.heard())
		}
		first := startRole(t, database, config.Roles{Worker: true}, calling)
		await()

		const holder = "SELECT holder FROM leases WHERE name = 'erase-deleted'"
		startRole(t, database, config.Roles{Worker: true}, calling)
		before := ask(holder)
		first.Stop()
		if after := ask(holder); before == "" || after == before {
			t.Errorf("the lease was %q before its holder stopped, and is %q", before, after)
		}
		leaveWork("late")()
	})
}

func TestDataFoldersThatWouldHideClicksAreRefused(t *testing.T) {
	onPostgres(t, func(t *testing.T, database string) {
		refuses := func(mention string, adjust func(*config.Settings)) {
			t.Helper()
			settings := config.Defaults()
			settings.Listen, settings.Database, settings.DNSResolver = "127.0.0.1:0", database, ""
			adjust(&settings)
			node, err := server.Start(t.Context(), settings, slog.New(slog.DiscardHandler))
			if err == nil {
				check(t, node.Stop())
			}
			if err == nil || !strings.Contains(err.Error(), mention) {
				t.Errorf("got %v, want a refusal that says %q", err, mention)
			}
		}
		original, twin := startRole(t, database, config.Roles{Redirect: true}), filepath.Join(t.TempDir(), "copy")
		check(t, os.Mkdir(twin, 0o700))
		for _, name := range []string{"installation", "node"} {
			content, err := os.ReadFile(filepath.Join(original.Data, name))
			check(t, err)
			check(t, os.WriteFile(filepath.Join(twin, name), content, 0o600))
		}
		refuses("a running node has a copy", func(s *config.Settings) { s.Data, s.Roles = twin, config.Roles{Redirect: true} })
		refuses("was used with --warehouse", func(s *config.Settings) { s.Data = twin })
		original.Restart()
	})
}
