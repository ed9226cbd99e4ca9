package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// pair is two nodes on one database.
type pair struct {
	a, b     *apitest.Server
	database string
}

// record is what these tests need of whatever they make.
type record struct {
	ID        int64
	AccountID int64 `json:"account_id"`
	Key       string
}

func TestTwoNodes(t *testing.T) {
	servers.EachShared(t, func(t *testing.T, database string) {
		p := pair{apitest.Start(t, database), apitest.Start(t, database), database}
		t.Run("owners who leave at once reclaim once", p.ownersLeave)
		t.Run("fifty callers have one winner", p.fiftyCallers)
		t.Run("new links work at once", p.newLinks)
		t.Run("new keys, spaces and members work at once", p.newTeams)
		t.Run("new domains work at once", p.newDomains)
		t.Run("a click limit is exact", p.clickLimit)
		t.Run("a job that both work on changes each link once", p.sharedJob)
		t.Run("quotas are exact", p.quotas)
		t.Run("changes spread", p.changesSpread)
	})
}

func (p pair) node(caller int) *apitest.Server { return [...]*apitest.Server{p.a, p.b}[caller%2] }

func post(t *testing.T, s *apitest.Server, path, format string, values ...any) record {
	t.Helper()
	return apitest.Decode[record](t, s.Call(t, "POST "+path, fmt.Sprintf(format, values...)), http.StatusCreated)
}

// person makes an account, and returns its ID and a key for it.
func person(t *testing.T, s *apitest.Server) (id int64, key string) {
	t.Helper()
	id = post(t, s, "/accounts", "{}").ID
	return id, post(t, s, "/keys", `{"kind": "account", "account": %d}`, id).Key
}

func join(t *testing.T, s *apitest.Server, space, account int64, role string) {
	t.Helper()
	s.Call(t, fmt.Sprintf("PUT /spaces/%d/members/%d", space, account), apitest.JSON(`{"role": %s}`, role)).Has(t, http.StatusOK)
}

func leaving(space, account int64) string {
	return fmt.Sprintf("DELETE /spaces/%d/members/%d", space, account)
}

func awaitStatus(t *testing.T, status int, ask func() apitest.Answer) {
	t.Helper()
	eventually(t, fmt.Sprint("the status ", status), func() (bool, error) { return ask().Status == status, nil })
}

func (p pair) ownersLeave(t *testing.T) {
	var owners [2]int64
	var keys [2]string
	for i := range owners {
		owners[i], keys[i] = person(t, p.a)
	}
	// The handle is the same in each round, so it must have been freed.
	for round := range 60 {
		space := post(t, p.node(round), "/spaces", `{"handle": "shared", "owner": %d}`, owners[0]).ID
		join(t, p.node(round), space, owners[1], "owner")
		left := apitest.Together(2, func(i int) apitest.Answer { return p.node(i).As(keys[i]).Call(t, leaving(space, owners[i]), "") })
		reclaims := 0
		for _, answer := range left[http.StatusOK] {
			if apitest.Decode[struct{ Reclaimed bool }](t, answer, http.StatusOK).Reclaimed {
				reclaims++
			}
		}
		if len(left[http.StatusOK]) != 2 || reclaims != 1 {
			t.Fatalf("round %d: %v", round, left)
		}
	}
}

func (p pair) fiftyCallers(t *testing.T) {
	const callers = 50
	for round := range 5 {
		for _, c := range []struct {
			route, body string
			losers      int
		}{
			{"POST /links", `{"url": "https://example.com/CALLER", "code": "wanted-ROUND"}`, http.StatusConflict},
			{"POST /spaces", `{"handle": "wanted-ROUND"}`, http.StatusConflict},
			{"POST /links", `{"url": "https://example.com/reused-ROUND", "reuse": true}`, http.StatusOK},
			{"PUT /names/generated", `{"name": "wanted-ROUND"}`, http.StatusOK},
			{"PUT /names/given", `{"name": "wanted-ROUND", "id": 1ROUND}`, http.StatusOK},
			{"PUT /identities", `{"provider": "example", "subject": "wanted-ROUND"}`, http.StatusOK},
		} {
			answers := apitest.Together(callers, func(i int) apitest.Answer {
				return p.node(i).Call(t, c.route, strings.NewReplacer("ROUND", fmt.Sprint(round), "CALLER", fmt.Sprint(i)).Replace(c.body))
			})
			if len(answers[http.StatusCreated]) != 1 || len(answers[c.losers]) != callers-1 {
				t.Fatalf("%s: %v", c.body, answers)
			}
			winner := apitest.Decode[record](t, answers[http.StatusCreated][0], http.StatusCreated)
			for _, answer := range answers[http.StatusOK] {
				if got := apitest.Decode[record](t, answer, http.StatusOK); got != winner {
					t.Fatalf("%s gave %+v to one caller, and %+v to another", c.body, winner, got)
				}
			}
		}
	}
}

// Each case runs several times, since a poll of the feed could save any one by chance.
func (p pair) newLinks(t *testing.T) {
	for round := range 6 {
		here, there, code := p.node(round), p.node(round+1), fmt.Sprint("sale-", round)
		generated := here.Create(t, `{"url": "https://example.com/generated"}`)
		there.Visit(t, "/"+generated.Code).LeadsTo(t, generated.URL)

		there.Visit(t, "/"+code).Has(t, http.StatusNotFound)
		lower := here.Create(t, `{"url": "https://example.com/lower", "code": %s}`, code)
		there.Visit(t, "/"+code).LeadsTo(t, lower.URL)

		there.Visit(t, "/"+strings.ToUpper(code)).LeadsTo(t, lower.URL)
		upper := here.Create(t, `{"url": "https://example.com/upper", "code": %s}`, strings.ToUpper(code))
		there.Visit(t, "/"+upper.Code).LeadsTo(t, upper.URL)

		here.Delete(t, code)
		there.Visit(t, fmt.Sprint("/unknown-", round)).Has(t, http.StatusNotFound)
		there.Visit(t, "/"+code).Has(t, http.StatusGone)
		again := here.Create(t, `{"url": "https://example.com/again", "code": %s}`, code)
		there.Visit(t, "/"+code).LeadsTo(t, again.URL)
	}
}

func (p pair) newTeams(t *testing.T) {
	for round := range 6 {
		here, there, handle := p.node(round), p.node(round+1), fmt.Sprint("team-", round)
		there.Call(t, "GET /spaces/@"+handle, "").Has(t, http.StatusNotFound)
		space := post(t, here, "/spaces", `{"handle": %q}`, handle).ID
		there.Call(t, "GET /spaces/@"+handle, "").Has(t, http.StatusOK)

		account, key := person(t, here)
		there.As(key).Call(t, "GET /keys/current", "").Has(t, http.StatusOK)
		there.As(key).Call(t, "GET /spaces/@"+handle, "").Has(t, http.StatusNotFound)
		join(t, here, space, account, "editor")
		there.As(key).Create(t, `{"url": "https://example.com/team", "space": %s}`, handle)

		there.As(post(t, here, "/keys", `{"space": %q}`, handle).Key).Create(t, `{"url": "https://example.com/key"}`)
	}
}

// A domain is registered by the start of a node, which takes so long that the others would have polled. So their
// network is down until just before they are asked.
func (p pair) newDomains(t *testing.T) {
	network := servers.NewProxy(t, p.database)
	there := apitest.Start(t, network.URL)
	for round, ask := range []func(apitest.Link){
		func(l apitest.Link) { there.Visit(t, "/"+l.Code, "Host: "+l.Domain).LeadsTo(t, l.URL) },
		func(l apitest.Link) { there.Create(t, `{"url": "https://example.com/", "domain": %s}`, l.Domain) },
		func(l apitest.Link) {
			if listed := there.List(t, "external_id="+l.Domain); len(listed) != 1 || listed[0].ShortURL != l.ShortURL {
				t.Errorf("listed %+v, want %s", listed, l.ShortURL)
			}
		},
	} {
		host := fmt.Sprintf("go%d.example.com", round)
		there.Call(t, "POST /links", apitest.JSON(`{"url": "https://example.com/", "domain": %s}`, host)).
			Refuses(t, http.StatusUnprocessableEntity, "unknown_domain")
		network.Cut()
		p.a.Restart(func(s *config.Settings) { s.Domains = []string{host} })
		link := p.a.Create(t, `{"url": "https://example.com/branded", "domain": %s, "external_id": %s}`, host, host)
		network.Restore()
		awaitStatus(t, http.StatusOK, func() apitest.Answer { return there.Visit(t, "/-/ready") })
		ask(link)
	}
}

func (p pair) changesSpread(t *testing.T) {
	owner, ownerKey := person(t, p.a)
	member, memberKey := person(t, p.a)
	space := post(t, p.a, "/spaces", `{"handle": "changing", "owner": %d}`, owner).ID
	join(t, p.a, space, member, "viewer")
	key := post(t, p.a.As(ownerKey), "/keys", `{"space": "changing"}`)
	edited := p.a.As(key.Key).Create(t, `{"url": "https://example.com/before"}`)
	deleted := p.a.As(key.Key).Create(t, `{"url": "https://example.com/deleted"}`)
	visit := func(l apitest.Link) func() apitest.Answer {
		return func() apitest.Answer { return p.b.Visit(t, "/"+l.Code) }
	}
	read := func(key, handle string) func() apitest.Answer {
		return func() apitest.Answer { return p.b.As(key).Call(t, "GET /spaces/@"+handle, "") }
	}
	editSpace := fmt.Sprint("PATCH /spaces/", space)

	visit(edited)().LeadsTo(t, edited.URL)
	edited = p.a.Edit(t, edited.Code, `{"url": "https://example.com/after"}`)
	eventually(t, "the edit", func() (bool, error) { return visit(edited)().Header.Get("Location") == edited.URL, nil })

	for _, c := range []struct {
		route, body   string
		ask           func() apitest.Answer
		before, after int
	}{
		{"DELETE /links/" + deleted.Code, "", visit(deleted), http.StatusFound, http.StatusGone},
		{editSpace, `{"add_flags": ["banned"]}`, visit(edited), http.StatusFound, http.StatusForbidden},
		{editSpace, `{"remove_flags": ["banned"]}`, visit(edited), http.StatusForbidden, http.StatusFound},
		{fmt.Sprint("DELETE /keys/", key.ID), "", read(key.Key, "changing"), http.StatusOK, http.StatusUnauthorized},
		{leaving(space, member), "", read(memberKey, "changing"), http.StatusOK, http.StatusNotFound},
		{editSpace, `{"handle": "changed"}`, read(ownerKey, "changing"), http.StatusOK, http.StatusNotFound},
		{leaving(space, owner), "", visit(edited), http.StatusFound, http.StatusGone},
	} {
		c.ask().Has(t, c.before)
		if answer := p.a.Call(t, c.route, c.body); answer.Status/100 != 2 {
			t.Fatal(answer)
		}
		awaitStatus(t, c.after, c.ask)
	}
}
