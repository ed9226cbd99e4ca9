package api_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/dnstest"
)

type domainAnswer = client.Domain

const byDNS, byApproval = `{"method": "dns"}`, `{"method": "approval"}`

// grant has an administrator claim and approve a host for a space.
func grant(t *testing.T, admin *apitest.Server, host, space string) {
	t.Helper()
	admin.Call(t, "POST /domains", apitest.JSON(`{"host": %s, "space": %s}`, host, space)).Has(t, 201)
	admin.Call(t, "PUT /domains/"+host+"/proof?space="+space, byApproval).Has(t, 200)
}

func claimHost(t *testing.T, s *apitest.Server, host string) domainAnswer {
	t.Helper()
	return apitest.Made[domainAnswer](t, s, "/domains", `{"host": %q}`, host)
}

func linkOn(host, code, destination string) string {
	return apitest.JSON(`{"domain": %s, "code": %s, "url": %s}`, host, code, destination)
}

// domainWorld has two spaces, called with their owners' keys.
type domainWorld struct {
	admin, acme, rival *apitest.Server
	dns                *dnstest.Server
}

func (w domainWorld) newSpace(t *testing.T, handle string) (apitest.Space, *apitest.Server) {
	return w.admin.Register(t, `{"handle": %q}`, handle), w.admin.WithKey(t, `{"space": %q, "role": "owner"}`, handle)
}

func TestDomainsOfSpaces(t *testing.T) {
	t.Parallel()
	dns := dnstest.Start(t)
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		w := domainWorld{admin: s, dns: dns}
		_, w.acme = w.newSpace(t, "acme")
		_, w.rival = w.newSpace(t, "rival")
		t.Run("the first proof wins", w.firstProofWins)
		t.Run("proofs at once have one winner", w.proofsAtOnce)
		t.Run("bad claims are refused", w.badClaims)
		t.Run("links outlive a change of holder", w.changeOfHolder)
		t.Run("a closed space's domain falls silent", w.closedSpace)
		t.Run("pages", w.pages)
		t.Run("bad pages and files are refused", w.badEdits)
		t.Run("association files", w.files)
		t.Run("lists are paged", w.lists)
		t.Run("all of it outlasts a restart", w.restart)
	}, withBaseURL("https://sho.example"), withDomains("all.example"), func(s *config.Settings) { s.DNSResolver = dns.UDP })
}

func (w domainWorld) firstProofWins(t *testing.T) {
	const host = "xn--bcher-kva.example"
	squatter, owner := claimHost(t, w.rival, host), claimHost(t, w.acme, "BÜCHER.example.:443")
	equal(t, "the claim", fmt.Sprint(owner.Host, " ", owner.Status, " ", owner.Record.Name), host+" pending _jaunt."+host)
	w.acme.Call(t, "POST /links", linkOn(host, "x", site)).Refuses(t, 422, "unknown_domain", "not proved")
	w.acme.Call(t, "PATCH /domains/"+host, `{}`).Refuses(t, 409, "domain_pending")
	w.acme.Call(t, "PUT /domains/"+host+"/proof", byDNS).Refuses(t, 422, "proof_not_found", owner.Record.Name, owner.Record.Value)
	w.acme.Call(t, "PUT /domains/"+host+"/proof", byApproval).Refuses(t, 403, "forbidden")

	w.dns.Publish(owner.Record.Name, "v=spf1 -all")
	w.dns.Publish(owner.Record.Name, owner.Record.Value)
	w.rival.Call(t, "PUT /domains/"+host+"/proof", byDNS).Refuses(t, 422, "proof_not_found")
	for range 2 {
		proved := apitest.Decode[domainAnswer](t, w.acme.Call(t, "PUT /domains/b%C3%BCcher.example/proof", byDNS), 200)
		equal(t, "the proved claim", fmt.Sprint(proved.Status, " ", proved.Proof, " ", proved.Record), "active dns <nil>")
	}
	w.dns.Publish(squatter.Record.Name, squatter.Record.Value)
	w.rival.Call(t, "PUT /domains/"+host+"/proof", byDNS).Refuses(t, 409, "domain_taken")
	equal(t, "the other claim", apitest.Read[domainAnswer](t, w.rival, "/domains/"+host).Status, client.DomainTaken)
	w.rival.Call(t, "DELETE /domains/"+host, "").Has(t, 204)

	equal(t, "short_url", w.acme.Create(t, linkOn(host, "x", site)).ShortURL, "https://"+host+"/x")
	w.rival.Create(t, linkOn("", "x", other))
	w.rival.Create(t, linkOn("all.example", "x", other))
	w.rival.Call(t, "POST /links", linkOn(host, "y", other)).Refuses(t, 422, "unknown_domain", "this space")
	w.admin.Call(t, "POST /links", linkOn(host, "y", other)).Refuses(t, 422, "unknown_domain", "this space")
	w.admin.Visit(t, "/x", "Host: "+host).LeadsTo(t, site)
	w.admin.Visit(t, "/x").LeadsTo(t, other)
}

func (w domainWorld) proofsAtOnce(t *testing.T) {
	var spaces [6]*apitest.Server
	for i := range spaces {
		_, spaces[i] = w.newSpace(t, fmt.Sprint("racer", i))
		record := claimHost(t, spaces[i], "race.example").Record
		w.dns.Publish(record.Name, record.Value)
	}
	answers := apitest.Together(len(spaces), func(i int) apitest.Answer { return spaces[i].Call(t, "PUT /domains/race.example/proof", byDNS) })
	equal(t, "statuses", statusesOf(answers), map[int]int{200: 1, 409: len(spaces) - 1})
}

func (w domainWorld) badClaims(t *testing.T) {
	for _, host := range []string{
		"", "https://go.example", "go.example/x", "*.example.com", "192.0.2.1", "[::1]", "intranet", "a..example", "-a.example",
		"user@go.example", "go.example:0", "go.example:00", strings.Repeat("a", 64) + ".example", strings.Repeat("abcdefghi.", 25) + "com",
	} {
		w.acme.Call(t, "POST /domains", apitest.JSON(`{"host": %s}`, host)).Refuses(t, 422, "invalid_host")
	}
	w.acme.Call(t, "POST /domains", `{"host": "SHO.example"}`).Refuses(t, 409, "domain_taken", "default")
	w.acme.Call(t, "POST /domains", `{"host": "all.example"}`).Refuses(t, 409, "domain_taken", "all spaces")
	w.acme.Call(t, "POST /domains", `{"host": "race.example"}`).Refuses(t, 409, "domain_taken", "another space")
	claimHost(t, w.acme, "go.broken.example")
	w.acme.Call(t, "POST /domains", `{"host": "go.broken.example"}`).Refuses(t, 409, "domain_claimed")
	w.acme.Call(t, "PUT /domains/go.broken.example/proof", byDNS).Refuses(t, 503, "dns_unavailable", "_jaunt.go.broken.example")
	w.acme.Call(t, "PUT /domains/go.broken.example/proof", `{}`).Refuses(t, 422, "invalid_method")
	w.admin.Call(t, "DELETE /domains/sho.example", "").Refuses(t, 409, "default_domain")
	for _, route := range []string{"PATCH /domains/sho.example", "PATCH /domains/all.example", "DELETE /domains/all.example"} {
		w.acme.Call(t, route, `{}`).Refuses(t, 403, "forbidden", "administrator")
	}
}

func (w domainWorld) changeOfHolder(t *testing.T) {
	const host, at = "sold.example", "Host: sold.example"
	grant(t, w.admin, host, "acme")
	w.acme.Create(t, linkOn(host, "printed", site))
	w.acme.Call(t, "PATCH /domains/"+host, `{"root": {"url": "example.com"}, "assetlinks": "[]"}`).Has(t, 200)
	missesOf := func(s *apitest.Server) []string {
		return column(apitest.All[missed](t, s, "/misses?domain="+host), func(m missed) string { return m.Path })
	}
	w.admin.Visit(t, "/saved", at)
	equal(t, "the first holder's misses", missesOf(w.acme), []string{"/saved"})
	w.admin.Visit(t, "/unsaved", at)
	w.acme.Call(t, "DELETE /domains/"+host, "").Has(t, 204)
	w.acme.Call(t, "GET /domains/"+host, "").Refuses(t, 404, "domain_not_found")
	for _, newHolder := range []string{"", "rival"} {
		if newHolder != "" {
			grant(t, w.admin, host, newHolder)
			equal(t, "the new holder's misses", missesOf(w.rival), nil)
		}
		w.admin.Visit(t, "/printed", at).LeadsTo(t, site)
		w.admin.Visit(t, "/x", at).Has(t, 404)
		equal(t, "the root leads to the dashboard", strings.HasSuffix(w.admin.Visit(t, "/", at).Header.Get("Location"), "/-/"), true)
		w.admin.Visit(t, "/.well-known/assetlinks.json", at).Has(t, 404)
		w.acme.Call(t, "POST /links", linkOn(host, "more", site)).Refuses(t, 422, "unknown_domain")
		w.acme.Call(t, "PATCH /links/printed?domain="+host, `{"code": "more"}`).Refuses(t, 422, "unknown_domain")
		equal(t, "short_url", w.acme.Edit(t, "printed?domain="+host, `{"title": "still ours"}`).ShortURL, "https://sold.example/printed")
	}
	w.rival.Create(t, linkOn(host, "more", other))
	w.rival.Call(t, "GET /links/printed?domain="+host, "").Has(t, 404)
	w.acme.Delete(t, "printed?domain="+host)
	w.rival.Call(t, "POST /links", linkOn(host, "printed", other)).Refuses(t, 409, "code_taken")
}

func (w domainWorld) closedSpace(t *testing.T) {
	const host, at = "closed.example", "Host: closed.example"
	space, owner := w.newSpace(t, "closing")
	grant(t, w.admin, host, "closing")
	owner.Create(t, linkOn(host, "printed", site))
	owner.Call(t, "PATCH /domains/"+host, `{"not_found": {"url": "https://example.org/"}, "assetlinks": "[]"}`).Has(t, 200)
	silent := func() {
		t.Helper()
		w.admin.Visit(t, "/none", at).Has(t, 404)
		w.admin.Visit(t, "/.well-known/assetlinks.json", at).Has(t, 404)
	}
	w.admin.Call(t, "PATCH "+space.Path(), `{"flags": ["banned"]}`).Has(t, 200)
	silent()
	w.rival.Call(t, "POST /domains", `{"host": "closed.example"}`).Refuses(t, 409, "domain_taken")
	w.admin.Call(t, "PATCH "+space.Path(), `{"flags": []}`).Has(t, 200)
	w.admin.Visit(t, "/none", at).LeadsTo(t, other)

	equal(t, "reclaimed", w.admin.RemoveMember(t, space, space.Owners[0]), true)
	silent()
	grant(t, w.admin, host, "rival")
	silent()
	w.admin.Visit(t, "/printed", at).Has(t, 410)
	w.rival.Call(t, "POST /links", linkOn(host, "printed", other)).Refuses(t, 409, "code_taken")
}

func (w domainWorld) pages(t *testing.T) {
	const host, at, exact = "pages.example", "Host: pages.example", "https://example.com/a%2fb?z=1&a=%7e#top"
	grant(t, w.admin, host, "acme")
	w.acme.Create(t, `{"domain": "pages.example", "code": "old", "url": "example.com", "expires_at": "2001-01-01T00:00:00Z"}`)
	w.acme.Call(t, "PATCH /domains/"+host, apitest.JSON(`{"root": {"url": %s}, "expired": {"url": %s},
		"not_found": {"title": "<script>a</script>", "text": "Tom & \"Jerry\" <img src=x>"}}`, exact, other)).Has(t, 200)
	w.admin.Visit(t, "/?q=1", at).LeadsTo(t, exact)
	w.admin.Visit(t, "/old", at).LeadsTo(t, other)
	missing := w.admin.Visit(t, "/none", at)
	if missing.Has(t, 404); !strings.Contains(missing.Body, "<h1>&lt;script&gt;a&lt;/script&gt;</h1>") ||
		!strings.Contains(missing.Body, "Tom &amp; &#34;Jerry&#34; &lt;img src=x&gt;") || strings.Contains(missing.Body, "<script") {
		t.Errorf("the owner's words are not there as text: %s", missing.Body)
	}
	if home := w.admin.Visit(t, "/none"); strings.Contains(home.Body, "Jerry") {
		t.Errorf("a space's page is shown on the default domain: %v", home)
	}

	w.acme.Call(t, "PATCH /domains/"+host, `{"root": null, "expired": {"title": "Too late"}}`).Has(t, 200)
	equal(t, "the root leads to the dashboard", strings.HasSuffix(w.admin.Visit(t, "/", at).Header.Get("Location"), "/-/"), true)
	equal(t, "the page that was left alone", w.admin.Visit(t, "/none", at).Body, missing.Body)
	late := w.admin.Visit(t, "/old", at)
	equal(t, "status and words", fmt.Sprint(late.Status, strings.Contains(late.Body, "Too late")), "410 true")

	w.admin.Call(t, "PATCH /domains/sho.example", `{"root": {"url": "https://sho.example/x"}}`).Has(t, 200)
	w.admin.Visit(t, "/").LeadsTo(t, "https://sho.example/x")
}

func (w domainWorld) badEdits(t *testing.T) {
	const path = "/domains/pages.example"
	before := w.acme.Call(t, "GET "+path, "").Body
	for _, c := range [][3]string{
		{"root", `{"url": "javascript:alert(1)"}`, "javascript"},
		{"root", `{"url": "https://example.com/\r\nSet-Cookie: a"}`, "control"},
		{"root", `{"url": "https://example.com/` + strings.Repeat("a", 3500) + `"}`, "3500"},
		{"root", `{"url": "https://PAGES.example?a"}`, "loop"},
		{"not_found", `{"url": "https://pages.example/help"}`, "loop"},
		{"expired", `{"url": "example.com", "title": "a"}`, "not both"},
		{"expired", `{"text": "a"}`, "title"},
		{"expired", `{"title": "a", "text": "` + strings.Repeat("é", 1001) + `"}`, "1000"},
		{"expired", `"example.com"`, "object"},
		{"assetlinks", `"{}"`, "a list"},
		{"assetlinks", `"[1,]"`, "not valid JSON"},
		{"assetlinks", `"[] []"`, "not valid JSON"},
		{"assetlinks", `"\ufeff[]"`, "byte order mark"},
		{"assetlinks", `[]`, "string"},
	} {
		body := fmt.Sprintf(`{"apple_app_site_association": "{}", %q: %s}`, c[0], c[1])
		w.acme.Call(t, "PATCH "+path, body).Refuses(t, 422, "invalid_"+c[0], c[2])
	}
	w.acme.Call(t, "PATCH "+path, apitest.JSON(`{"assetlinks": %s}`, "[]"+strings.Repeat(" ", 128<<10-1))).Refuses(t, 413, "file_too_large", "128 KiB")
	equal(t, "the domain", w.acme.Call(t, "GET "+path, "").Body, before)
}

var (
	appleFile   = "{ \"z\": 1.0,\r\n\t\"applinks\": {\"details\": [\"<\\u00e9é>\"]}}\n"
	androidFile = "[{}]" + strings.Repeat(" ", 128<<10-4)
)

func (w domainWorld) files(t *testing.T) {
	const at = "Host: pages.example"
	edited := w.acme.Call(t, "PATCH /domains/pages.example", apitest.JSON(`{"apple_app_site_association": %s, "assetlinks": %s}`, appleFile, androidFile))
	equal(t, "files", apitest.Decode[domainAnswer](t, edited, 200).Files, []string{"apple-app-site-association", "assetlinks.json"})
	for name, content := range map[string]string{"apple-app-site-association": appleFile, "assetlinks.json": androidFile} {
		got := w.admin.Visit(t, "/.well-known/"+name, at)
		if got.Status != 200 || got.Body != content || got.Header.Get("Content-Type") != "application/json" {
			t.Errorf("%v, of the type %s", got, got.Header.Get("Content-Type"))
		}
		w.admin.Visit(t, "/.well-known/"+name).Has(t, 404)
	}
	w.admin.Visit(t, "/.well-known/other", at).Has(t, 404)
	w.acme.Call(t, "PATCH /domains/pages.example", `{"assetlinks": null}`).Has(t, 200)
	w.admin.Visit(t, "/.well-known/assetlinks.json", at).Has(t, 404)
}

func listDomains(t *testing.T, s *apitest.Server, limit int) (listed []string) {
	for query := ""; ; {
		page := apitest.Read[client.Page[domainAnswer]](t, s, fmt.Sprint("/domains?limit=", limit, query))
		for _, d := range page.Items {
			listed = append(listed, fmt.Sprint(d.Host, " ", d.Status))
		}
		if query = "&cursor=" + url.QueryEscape(page.NextCursor); page.NextCursor == "" {
			return listed
		}
	}
}

func (w domainWorld) lists(t *testing.T) {
	equal(t, "a space's list", listDomains(t, w.acme, 2), []string{
		"all.example active", "go.broken.example pending", "pages.example active", "sho.example active", "xn--bcher-kva.example active",
	})
	all := listDomains(t, w.admin, 1000)
	equal(t, "domains and claims in all", len(all), 13)
	equal(t, "the same, one at a time", listDomains(t, w.admin, 1), all)
}

func (w domainWorld) restart(t *testing.T) {
	before := w.admin.Call(t, "GET /domains", "").Body
	w.admin.Restart(withDomains("pages.example"), func(s *config.Settings) { s.DNSResolver = "" })
	equal(t, "the domains", w.admin.Call(t, "GET /domains", "").Body, before)
	equal(t, "the file", w.admin.Visit(t, "/.well-known/apple-app-site-association", "Host: pages.example").Body, appleFile)
	w.rival.Call(t, "POST /links", linkOn("pages.example", "y", other)).Refuses(t, 422, "unknown_domain")
	w.acme.Call(t, "PUT /domains/go.broken.example/proof", byDNS).Refuses(t, 422, "dns_proof_off", "dns-resolver")

	w.admin.Restart(withBaseURL("https://new.example"))
	w.admin.Visit(t, "/", "Host: new.example").LeadsTo(t, "https://sho.example/x")
	w.acme.Call(t, "POST /domains", `{"host": "sho.example"}`).Refuses(t, 409, "domain_taken", "default")
}
