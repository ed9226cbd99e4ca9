package api_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/client/tcp"
	"github.com/jaunt/jaunt/internal/server/servertest"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
	pb "github.com/jaunt/jaunt/proto"
)

// provisionals lists the field's values in the order of the answer.
func provisionals(t *testing.T, s *apitest.Server, route, body string) string {
	t.Helper()
	answer := s.Call(t, route, body)
	if answer.Status/100 != 2 {
		t.Fatal(answer)
	}
	var values []string
	for _, after := range strings.Split(answer.Body, `"provisional":`)[1:] {
		values = append(values, fmt.Sprint(strings.HasPrefix(after, "true")))
	}
	return strings.Join(values, " ")
}

func TestWithoutRegions(t *testing.T) {
	t.Parallel()
	runDescribed(t, func(t *testing.T, s *apitest.Server) {
		for route, body := range map[string]string{
			"POST /links": coded("spring"), "POST /spaces": `{"handle": "acme"}`, "POST /accounts": `{"username": "ada"}`,
			"POST /names/nicks": `{"name": "swift"}`,
		} {
			equal(t, route, provisionals(t, s, route, body), "false")
		}
		equal(t, "the regions", strings.TrimSpace(s.Call(t, "GET /regions", "").Body), `{"region":null,"items":[],"open_conflicts":0,"homes":[]}`)
		s.Call(t, "POST /namespaces", `{"name": "tags", "home_region": 1}`).Refuses(t, 409, "no_regions", "--region")
		cursor := base64.RawURLEncoding.EncodeToString([]byte(`{"at":1,"id":1}`))
		for _, list := range []string{"/regions/parked", "/conflicts?with_dismissed=true", "/conflicts?space=main&cursor=" + cursor} {
			equal(t, list, len(apitest.Read[apitest.Page[struct{}]](t, s, list).Items), 0)
		}
		s.Call(t, "GET /namespaces/tags/home", "").Refuses(t, 404, "namespace_not_found")
	})
}

func TestProvisional(t *testing.T) {
	t.Parallel()
	regions, network := apitest.StartRegions(t, 2, servertest.WithRPC)
	s := regions[1]
	network.Isolate(2, (*servers.Proxy).Cut)
	for _, c := range [][3]string{
		{"POST /links", coded("spring"), "true"},
		{"POST /links", `{"url": "example.com/drawn"}`, "false"},
		{"POST /links", `{"url": "example.com/hashed", "scheme": "hash"}`, "true"},
		{"POST /bulk/links", apitest.BulkBody(`{"url": "example.com"}`, `{"url": ""}`, coded("summer")), "false true"},
		{"PATCH /links/spring", `{"title": "Spring"}`, "true"},
		{"POST /spaces", `{"handle": "acme"}`, "true"},
		{"POST /accounts", `{"username": "ada"}`, "true"},
		{"POST /accounts", `{}`, "false"},
		{"POST /names/nicks", `{"name": "swift"}`, "true"},
	} {
		equal(t, c[0]+" "+c[1], provisionals(t, s, c[0], c[1]), c[2])
	}
	reads := [][3]string{
		{"GET /links", "", "true false true false true"},
		{"GET /links/spring", "", "true"},
		{"GET /spaces/@acme", "", "true"},
		{"GET /spaces", "", "false true"},
		{"POST /bulk/spaces/lookup", `{"handles": ["nobody", "acme", "main"]}`, "true false"},
		{"POST /bulk/spaces/lookup", `{"accounts": [10000, 10000]}`, "false true false true"},
		{"GET /accounts?username=ada", "", "true"},
		{"GET /names/nicks?name=swift", "", "true"},
		{"GET /names/jaunt.handles?name=acme&type=url", "", "true"},
		{"POST /bulk/names/nicks/lookup", `{"names": ["nobody", "swift"]}`, "true"},
	}
	for _, c := range reads {
		equal(t, c[0]+" "+c[1], provisionals(t, s, c[0], c[1]), c[2])
	}
	wire, err := tcp.Dial(t.Context(), s.RPCAddress, s.Key, tcp.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer wire.Close()
	overTCP := func() []bool {
		// A failed call gives nil, and so an empty list or false.
		name, _ := wire.GetName(t.Context(), &pb.GetName{Namespace: "nicks", Name: "swift"})
		accounts, _ := wire.ListAccounts(t.Context(), &pb.ListAccounts{Username: "ada"})
		spaces, _ := wire.LookUpSpaces(t.Context(), &pb.LookUpSpaces{Handles: []string{"main", "nobody", "acme"}})
		return []bool{name.GetProvisional(), accounts.Items[0].Provisional, spaces[0].Spaces[0].Provisional, spaces[2].Spaces[0].Provisional}
	}
	equal(t, "over TCP", overTCP(), []bool{true, true, false, true})

	network.Heal()
	for _, c := range reads {
		testkit.Until(t, c[0]+" settles", func() bool { return provisionals(t, s, c[0], c[1]) == strings.ReplaceAll(c[2], "true", "false") })
	}
	equal(t, "over TCP", overTCP(), []bool{false, false, false, false})
	network.Isolate(2, (*servers.Proxy).Cut)
	equal(t, "a new handle", provisionals(t, s, "PATCH /spaces/@acme", `{"handle": "apex"}`), "true")
	equal(t, "the old one again", provisionals(t, s, "PATCH /spaces/@apex", `{"handle": "acme"}`), "true")
}

func TestConflicts(t *testing.T) {
	t.Parallel()
	regions, network := apitest.StartRegions(t, 2, callingLoopback)
	first, second := regions[0], regions[1]
	second.Watch = readDocument(t, second).watch
	owner, stranger := second.NewUser(t, "owner"), second.NewUser(t, "stranger")
	shop := owner.Register(t, `{"handle": "shop"}`)
	viewer := owner.WithKey(t, `{"space": "shop", "role": "viewer"}`)
	hook := newReceiver(t, second, 204, `"space": "shop", "events": ["conflict.*"]`)

	network.Isolate(2, (*servers.Proxy).Cut)
	var lost apitest.Link
	var ada apitest.User
	for i, s := range regions {
		lost = s.Create(t, `{"url": "example.com", "code": "spring", "space": %s}`, []string{"main", "shop"}[i])
		ada = s.NewUser(t, "ada")
		s.Call(t, "POST /names/nicks", `{"name": "swift"}`).Has(t, 201)
	}
	network.Heal()
	list := func(s *apitest.Server, query string) []client.Conflict {
		return apitest.All[client.Conflict](t, s, "/conflicts?limit=1"+query)
	}
	for _, s := range regions {
		testkit.Until(t, "the conflicts are known", func() bool { return len(list(s, "")) == 3 })
	}
	all := list(second, "")
	for i, c := range all {
		if i > 0 && c.CreatedAt.After(all[i-1].CreatedAt) {
			t.Errorf("%+v comes after an older one", c)
		}
		equal(t, "the namespace of a "+string(c.Kind), c.Namespace, map[client.ConflictKind]string{"name": "nicks"}[c.Kind])
	}
	kinds := func(s *apitest.Server, query string) string {
		return fmt.Sprint(column(list(s, query), func(c client.Conflict) client.ConflictKind { return c.Kind }))
	}
	equal(t, "the viewer's", kinds(viewer, ""), "[code]")
	equal(t, "the owner's", kinds(owner.Server, "&space=shop"), "[code]")
	equal(t, "ada's", kinds(ada.Server, ""), "[username]")
	equal(t, "the stranger's", kinds(stranger.Server, ""), "[]")

	c := list(viewer, "")[0]
	equal(t, "the conflict", []any{c.Subject, *c.Space, c.Domain, c.Wanted, c.Region}, []any{lost.ID, shop.ID, lost.Domain, "spring", int64(2)})
	equal(t, "the link at what was given", second.Get(t, c.Given).ID, lost.ID)
	var event struct {
		Data struct{ Conflict client.Conflict }
	}
	if err := json.Unmarshal(hook.next(t, "conflict.created").body, &event); err != nil {
		t.Fatal(err)
	}
	equal(t, "the event", event.Data.Conflict, client.Conflict{Kind: "code", Subject: lost.ID, Domain: c.Domain, Wanted: "spring", Given: c.Given, Region: 2})

	dismiss := fmt.Sprintf("POST /conflicts/%d/dismiss", c.ID)
	viewer.Call(t, dismiss, "").Refuses(t, 403, "forbidden")
	stranger.Call(t, dismiss, "").Refuses(t, 404, "conflict_not_found")
	equal(t, "a repeated dismissal", owner.Call(t, dismiss, "").Body, owner.Call(t, dismiss, "").Body)
	hook.next(t, "conflict.dismissed")
	dismiss = fmt.Sprintf("POST /conflicts/%d/dismiss", list(ada.Server, "")[0].ID)
	owner.Call(t, dismiss, "").Refuses(t, 404, "conflict_not_found")
	ada.Call(t, dismiss, "").Has(t, 200)
	testkit.Until(t, "the dismissals reach the other region", func() bool { return kinds(first, "") == "[name]" })
	equal(t, "with the dismissed", len(list(first, "&with_dismissed=true")), 3)
	equal(t, "open conflicts", apitest.Read[client.Regions](t, first, "/regions").OpenConflicts, 1)
	equal(t, "the audit log", column(apitest.All[client.AuditEntry](t, owner.Server, "/audit?space=shop&kind=conflict.*"),
		func(e client.AuditEntry) string { return e.Kind }), []string{"conflict.dismissed", "conflict.created"})
	if scraped := first.Visit(t, "/-/metrics", "Authorization: Bearer "+first.Key).Body; !strings.Contains(scraped, `open_conflicts{kind="name"} 1`) {
		t.Errorf("the metrics lack the open conflict:\n%s", scraped)
	}
}

func TestRegions(t *testing.T) {
	t.Parallel()
	regions, network := apitest.StartRegions(t, 2)
	first, second := regions[0], regions[1]
	second.Watch = readDocument(t, second).watch
	equal(t, "the status's region", apitest.Read[client.ServerStatus](t, second, "/status").Region, 2)
	second.Call(t, "POST /records", `{"kind": "account", "id": 42}`).Refuses(t, 409, "several_regions")
	first.Call(t, "POST /records?dry_run=true", `{"kind": "account", "id": 42}`).Refuses(t, 409, "several_regions")

	second.Call(t, "POST /namespaces", `{"name": "far", "home_region": 1}`).Has(t, 201)
	second.Call(t, "POST /namespaces", `{"name": "near", "home_region": 2}`).Has(t, 201)
	second.Call(t, "POST /namespaces", `{"name": "near", "home_region": 1}`).Refuses(t, 409, "namespace_exists")
	second.Call(t, "POST /namespaces", `{"name": "lost", "home_region": 3}`).Refuses(t, 422, "invalid_home_region", "no region 3")
	second.WithKey(t, `{"namespaces": ["lost"]}`).Call(t, "POST /namespaces", `{"name": "lost", "home_region": 1}`).Refuses(t, 403, "forbidden")
	second.Call(t, "PUT /namespaces/near/home", `{}`).Has(t, 422)
	second.Call(t, "PUT /namespaces/near/home", `{"region": 0}`).Has(t, 422)
	second.Call(t, "PUT /namespaces/jaunt.codes/home", `{"region": 1}`).Has(t, 200)
	equal(t, "the home of codes", apitest.Read[client.Regions](t, second, "/regions").Homes[0], client.Home{Namespace: "jaunt.codes", Region: new(int64(1))})

	network.Isolate(2, (*servers.Proxy).Cut)
	second.Call(t, "POST /names/far", `{"name": "swift"}`).Refuses(t, 503, "home_unreachable")
	second.Call(t, "POST /links", coded("spring")).Refuses(t, 503, "home_unreachable")
	second.Call(t, "POST /namespaces", `{"name": "lost", "home_region": 1}`).Refuses(t, 503, "region_unreachable")
	equal(t, "the namespaces", column(apitest.All[client.Namespace](t, second, "/namespaces?limit=9"),
		func(n client.Namespace) string { return fmt.Sprint(n.Name, *n.HomeRegion) }), []string{"far1", "near2"})
	second.Call(t, "PUT /namespaces/jaunt.codes/home", `{"region": null}`).Refuses(t, 503, "home_unreachable")
	second.Create(t, `{"url": "https://example.com/generated"}`)
	cutOff := awaitRead(t, second, "/regions", func(r client.Regions) bool { return !r.Items[0].Up })
	if other, own := cutOff.Items[0], cutOff.Items[1]; other.Backlog == 0 || other.LagSeconds == nil || own.LagSeconds != nil {
		t.Errorf("while cut off, the regions are %+v", cutOff)
	}
	network.Heal()
	awaitRead(t, second, "/regions", func(r client.Regions) bool { return r.Items[0].Up && r.Items[0].Backlog == 0 })
	second.Call(t, "PUT /namespaces/jaunt.codes/home", `{"region": null}`).Has(t, 200)

	second.Call(t, "DELETE /regions/2", "").Refuses(t, 409, "own_region")
	second.Call(t, "DELETE /regions/9", "").Refuses(t, 404, "region_not_found")
	first.Call(t, "DELETE /regions/2", "").Has(t, 204)
	if retired := apitest.Read[client.Regions](t, first, "/regions").Items[1]; retired.RetiredAt == nil || retired.Up {
		t.Errorf("the retired region is %+v", retired)
	}
}
