package erasure_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// Every text of the account that is deleted holds doomed, and every text of its neighbour spared.
const doomed, spared = "qzdoomed", "qzspared"

type person struct {
	apitest.User
	home apitest.Space
	host string
}

// plant gives a new account one of everything, each with the marker in it.
func plant(t *testing.T, s *apitest.Server, db records, marker, receiver string) person {
	short := marker[2:4]
	p := person{User: s.NewUser(t, marker+"-first"), host: short + ".example.com"}
	call := func(as *apitest.Server, route, body string) {
		t.Helper()
		fill := strings.NewReplacer("MARK", marker, "CODE", short, "SPACE", fmt.Sprint(p.home.ID), "ACCOUNT", fmt.Sprint(p.ID), "HOST", p.host).Replace
		if answer := as.Call(t, fill(route), fill(body), "Idempotency-Key: "+rand.Text()); answer.Status/100 != 2 {
			t.Fatal(answer)
		}
	}
	call(p.Server, "PATCH /accounts/ACCOUNT", `{"username": "MARK"}`)
	call(s, "POST /accounts/ACCOUNT/identities", `{"provider": "MARK", "subject": "MARK@example.com"}`)
	p.home = p.Register(t, `{"handle": "%s-first"}`, marker)
	call(p.Server, "PATCH /spaces/SPACE", `{"handle": "MARK", "name": "MARK", "description": "MARK", "type": "MARK", "attributes": {"a": "MARK"}}`)
	call(s, "POST /spaces", `{"handle": "MARK@example.com", "handle_type": "email", "owner": ACCOUNT}`)
	call(p.Server, "POST /keys", `{"space": SPACE, "name": "MARK"}`)
	call(p.Server, "POST /keys", `{"kind": "account", "name": "MARK"}`)
	call(p.Server, "POST /webhooks", `{"space": SPACE, "url": "`+receiver+`/MARK", "events": ["link.*", "click.*"], "description": "MARK"}`)
	call(p.Server, "POST /domains", `{"space": SPACE, "host": "MARK.example.com"}`)
	call(p.Server, "POST /domains", `{"space": SPACE, "host": "HOST"}`)
	call(s, "PUT /domains/HOST/proof?space=SPACE", `{"method": "approval"}`)
	call(p.Server, "PATCH /domains/HOST", `{"root": {"url": "https://example.com/MARK"}, "not_found": {"title": "MARK"}, "assetlinks": "[\"MARK\"]"}`)

	call(p.Server, "POST /links", `{"space": SPACE, "code": "CODE-old", "url": "https://example.com/MARK-1?utm_source=MARK", "title": "MARK",
		"description": "MARK", "tags": ["MARK"], "external_id": "MARK", "source": "MARK", "max_clicks": 99,
		"expired_url": "https://example.com/MARK", "forward_path": true}`)
	call(p.Server, "PATCH /links/CODE-old", `{"code": "CODE-new", "url": "https://example.com/MARK-2?utm_source=MARK"}`)
	call(p.Server, "POST /links", `{"space": SPACE, "code": "poster", "domain": "HOST", "url": "https://example.com/MARK"}`)
	call(p.Server, "POST /links", `{"space": SPACE, "code": "CODE-gone", "url": "https://example.com/MARK-3"}`)
	call(p.Server, "DELETE /links/CODE-gone", "")
	call(p.Server, "POST /links", `{"space": SPACE, "url": "https://example.com/MARK-4", "reuse": true}`)
	call(p.Server, "PUT /spaces/SPACE/page/links", `{"links": [{"code": "CODE-new", "label": "MARK"}]}`)
	call(p.Server, "PUT /spaces/SPACE/page/avatar", `{"image": "R0lGODlhAQABAIAAAB9f0QAAACwAAAAAAQABAAACAkQBADs="}`)
	call(p.Server, "POST /jobs", `{"space": SPACE, "filter": {"q": "MARK"}, "add_tags": ["MARK-job"], "dry_run": true}`)
	call(p.Server, "POST /shares", `{"space": SPACE, "name": "MARK", "tag": "MARK"}`)
	call(p.Server, "POST /invitations", `{"space": SPACE, "email": "MARK-guest@example.com"}`)
	s.Guest().Submit(t, "/-/report", "url", s.URL+"/"+short+"-new", "reason", "spam", "note", marker).Has(t, 200)
	call(s, "POST /review/verdicts", `{"verdict": "ban_link", "url": "CODE-gone", "note": "MARK"}`)
	s.SignedIn(t, p.ID)
	// Only a mail server or a provider can prove an address.
	db.cells(fmt.Sprintf("UPDATE credentials SET email = '%s@example.com' WHERE account_id = %d", marker, p.ID))
	db.cells(fmt.Sprintf("INSERT INTO sign_in_emails (email, account_id) VALUES ('%s@example.com', %d)", marker, p.ID))
	call(s, "POST /accounts/ACCOUNT/resets", `{}`)
	s.Visit(t, "/"+marker, "Host: "+p.host).Has(t, 404)
	return p
}

func click(t *testing.T, s *apitest.Server, marker string) {
	s.Visit(t, "/"+marker[2:4]+"-new", "Referer: https://"+marker+".example.org/").Has(t, 302)
	s.AwaitClicks(t)
}

// archiveClicks makes the clicks so far old, and has the server move them to a file.
func archiveClicks(t *testing.T, s *apitest.Server) (file string) {
	s.Stop()
	clicks := openWarehouse(t, s)
	clicks.cells("UPDATE clicks SET clicked_at = clicked_at - INTERVAL 30 DAY")
	clicks.Close()
	s.Restart(func(c *config.Settings) { c.ClickRetention = 24 * time.Hour })
	for range 6000 {
		if files, _ := filepath.Glob(filepath.Join(s.Data, "archive", "*.parquet")); len(files) > 0 {
			return files[0]
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatal("no clicks were archived")
	return ""
}

func TestNothingOfADeletedAccountIsLeft(t *testing.T) {
	t.Parallel()
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	servers.Each(t, func(t *testing.T, database string) {
		s := apitest.Start(t, database, func(c *config.Settings) { c.OutboundAllow = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")} })
		db := openRecords(t, s, database)
		s.Call(t, "POST /webhooks", `{"all_spaces": true, "url": "`+receiver.URL+`", "events": ["link.*", "click.*", "domain.*"]}`).Has(t, 201)
		leaver, neighbour := plant(t, s, db, doomed, receiver.URL), plant(t, s, db, spared, receiver.URL)
		click(t, s, doomed)
		click(t, s, spared)
		archive := archiveClicks(t, s)
		click(t, s, doomed)
		click(t, s, spared)
		db.awaitNone("webhook_outbox")

		planted := strings.Fields(`accounts api_keys audit_log changes credentials domain_claims domain_files domain_profiles identities link_jobs
			link_revisions link_tags links misses name_ids names one_time_links review_items review_verdicts shares sign_in_emails space_profiles spaces
			webhook_deliveries webhooks`)
		equal(t, "the tables with the marker, before", fmt.Sprint(db.holding(doomed)), fmt.Sprint(planted))
		// The administrator's key outlives the account, and so could open this receipt.
		attach := func() apitest.Answer {
			return s.Call(t, "POST "+accountPath(leaver.ID)+"/identities", apitest.JSON(`{"provider": "p", "subject": %s}`, doomed), "Idempotency-Key: late")
		}
		attach().Has(t, 201)
		attach().Has(t, 201)

		leaver.Call(t, fmt.Sprint("DELETE /accounts/", leaver.ID), "").Has(t, 204)
		db.awaitNone(fmt.Sprint("webhooks WHERE space_id = ", leaver.home.ID))
		db.awaitNone("webhook_deliveries WHERE due_at > 0")
		db.finishErasures(s)

		equal(t, "the tables with the marker", fmt.Sprint(db.holding(doomed)), "[]")
		equal(t, "the tables with the neighbour's marker", fmt.Sprint(db.holding(spared)), fmt.Sprint(planted))
		for _, table := range []string{"link_counts", "link_limits", "link_digests", "reuse_claims"} {
			of := table + " WHERE link_id IN (SELECT id FROM links WHERE space_id = %d)"
			equal(t, table, db.count(fmt.Sprintf(of, leaver.home.ID)), "0")
			equal(t, "the neighbour has "+table, db.count(fmt.Sprintf(of, neighbour.home.ID)) != "0", true)
		}
		equal(t, "the spaces with an avatar", fmt.Sprint(db.cells("SELECT space_id FROM space_avatars")), fmt.Sprint([]int64{neighbour.home.ID}))
		equal(t, "the accounts with a session", fmt.Sprint(db.cells("SELECT account_id FROM sessions")), fmt.Sprint([]int64{neighbour.ID}))
		// Those of two identities, a space, two keys, a webhook, two claims, a job, a share, an invitation, a verdict and a reset.
		// The rest hold a link's ID.
		equal(t, "voided receipts", db.count("receipts WHERE LENGTH(sealed) = 1"), "13")
		attach().Refuses(t, 422, "idempotency_key_reused")
		for _, path := range []string{"/do-old", "/do-new", "/DO-NEW", "/do-new/below", "/do-gone"} {
			s.Visit(t, path).Has(t, 410)
		}
		s.Visit(t, "/poster", "Host: "+leaver.host).Has(t, 410)
		equal(t, "the neighbour's clicks", s.Stats(t, "space="+spared).Clicks, 2)
		equal(t, "erasures in the audit log", len(apitest.All[struct{}](t, s, "/audit?kind=space.erased")), 2)

		// Another space may take the host, but not what was printed with it.
		neighbour.Call(t, "POST /domains", fmt.Sprintf(`{"space": %d, "host": %q}`, neighbour.home.ID, leaver.host)).Has(t, 201)
		s.Call(t, fmt.Sprintf("PUT /domains/%s/proof?space=%d", leaver.host, neighbour.home.ID), `{"method": "approval"}`).Has(t, 200)
		neighbour.Call(t, "POST /links", apitest.JSON(`{"space": %s, "domain": %s, "code": "poster", "url": "example.com"}`, spared, leaver.host)).
			Refuses(t, 409, "code_taken")

		// Reading a file of SQLite in this process would drop its locks, so the bytes wait for the stop.
		s.Stop()
		clicks := openWarehouse(t, s)
		equal(t, "clicks, summaries and texts", fmt.Sprint(clicks.count("clicks"), clicks.count("summaries"),
			clicks.count("texts WHERE text LIKE '%"+doomed+"%'"), clicks.count("texts WHERE text LIKE '%"+spared+"%'") != "0"), "110true")
		archived := strings.Join(clicks.cells("SELECT COLUMNS(*)::VARCHAR FROM '"+archive+"'"), " ")
		equal(t, "the markers in the archive", fmt.Sprint(strings.Contains(archived, doomed), strings.Contains(archived, spared)), "false true")
		clicks.Close()
		// DuckDB reuses freed blocks, and does not wipe them.
		files := slices.DeleteFunc(filesHolding(t, s.Data, doomed), func(name string) bool { return name == "clicks.duckdb" })
		equal(t, "the files with the marker", fmt.Sprint(files), "[]")
		if database == "" {
			equal(t, "jaunt.db shows the neighbour's marker", slices.Contains(filesHolding(t, s.Data, spared), "jaunt.db"), true)
		}
	})
}
