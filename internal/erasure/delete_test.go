package erasure_test

import (
	"fmt"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

const site = "https://example.com/"

func accountPath(id int64) string { return fmt.Sprint("/accounts/", id) }

func TestDeleting(t *testing.T) {
	t.Parallel()
	servers.Each(t, func(t *testing.T, database string) {
		s := apitest.Start(t, database, func(c *config.Settings) { c.AccountQuotas = quota.Limits{quota.Links: 1000} })
		db := openRecords(t, s, database)
		ada, bob := s.NewUser(t, "ada"), s.NewUser(t, "bob")

		t.Run("a space goes at once, and its codes stay taken", func(t *testing.T) {
			acme := ada.Register(t, `{"handle": "acme"}`)
			ada.SetMember(t, acme, bob.ID, "editor")
			spaceKey := ada.WithKey(t, `{"space": "acme"}`)
			bob.Create(t, `{"url": %s, "code": "sale", "space": "acme"}`, site)
			ada.Call(t, "POST /domains", `{"space": "acme", "host": "go.example.com"}`).Has(t, 201)
			s.Visit(t, "/sale").LeadsTo(t, site)
			s.AwaitClicks(t)
			equal(t, "the preview", apitest.Read[client.SpaceLoss](t, ada.Server, "/spaces/@acme/deletion"),
				client.SpaceLoss{ID: acme.ID, Handle: "acme", Links: 1, Clicks: 1, Domains: 1, Members: 2})

			statuses := apitest.Together(4, func(int) apitest.Answer { return ada.Call(t, "DELETE "+acme.Path(), "") })
			equal(t, "deletions and refusals", fmt.Sprint(len(statuses[204]), len(statuses[404])), "1 3")
			s.Visit(t, "/sale").Has(t, 410)
			spaceKey.Call(t, "GET /links", "").Refuses(t, 401, "invalid_key")
			for _, route := range []string{"GET " + acme.Path(), "GET " + acme.Path() + "/deletion", "DELETE " + acme.Path(), "DELETE /spaces/999999"} {
				s.Call(t, route, "").Refuses(t, 404, "space_not_found")
			}
			equal(t, "the handle's next holder is another space", bob.Register(t, `{"handle": "acme"}`).ID != acme.ID, true)
			db.awaitNone("erasures WHERE passes = 0")
			bob.Call(t, "POST /links", `{"url": "example.org", "code": "sale", "space": "acme"}`).Refuses(t, 409, "code_taken")
			s.Guest().Submit(t, "/-/report", "url", "sale", "reason", "spam", "note", "late").Shows(t, 404, "deleted for good")
			s.Call(t, "POST /review/verdicts", `{"verdict": "ban_link", "url": "sale", "note": "late"}`).Refuses(t, 404, "link_not_found", "deleted for good")
			equal(t, "links that count against a quota", db.count("quota_counts WHERE measure = 'links' AND used <> 0"), "0")
		})
		t.Run("a ban keeps its space from all but administrators", func(t *testing.T) {
			eve := s.NewUser(t, "eve")
			banned := eve.Register(t, `{"handle": "banned"}`)
			s.Call(t, "PATCH "+banned.Path(), `{"add_flags": ["banned"]}`).Has(t, 200)
			eve.Call(t, "DELETE "+banned.Path(), "").Refuses(t, 403, "space_banned")
			eve.Call(t, "DELETE "+accountPath(eve.ID), "").Refuses(t, 403, "space_banned")
			s.Call(t, "DELETE "+accountPath(eve.ID), "").Has(t, 204)
			s.Call(t, "GET "+banned.Path(), "").Has(t, 404)
		})
		t.Run("an administrator deletes a reclaimed space, and leaves its handle's new holder", func(t *testing.T) {
			old := ada.Register(t, `{"handle": "twice", "name": "Reclaimed Ltd"}`)
			ada.RemoveMember(t, old, ada.ID)
			holder := bob.Register(t, `{"handle": "twice"}`)
			ada.Call(t, "DELETE "+old.Path(), "").Has(t, 404)
			s.Call(t, "DELETE "+old.Path(), "").Has(t, 204)
			equal(t, "the holder", apitest.Read[apitest.Space](t, s, "/spaces/@twice").ID, holder.ID)
			equal(t, "the old name", db.count("spaces WHERE name = 'Reclaimed Ltd'"), "0")
		})
		t.Run("an account takes only the spaces that it alone owns", func(t *testing.T) {
			own, shared := ada.Register(t, `{"handle": "own"}`), ada.Register(t, `{"handle": "shared"}`)
			ada.SetMember(t, own, bob.ID, "editor")
			ada.SetMember(t, shared, bob.ID, "owner")
			ada.Create(t, `{"url": %s, "code": "lost", "space": "own"}`, site)
			ada.Create(t, `{"url": %s, "code": "kept", "space": "shared"}`, site)
			sharedKey := ada.WithKey(t, `{"space": "shared", "role": "owner"}`)
			s.Call(t, "POST "+accountPath(ada.ID)+"/identities", `{"provider": "p", "subject": "ada"}`).Has(t, 201)
			equal(t, "the preview", fmt.Sprint(apitest.Read[client.AccountLoss](t, ada.Server, accountPath(ada.ID)+"/deletion")),
				fmt.Sprintf("{2 1 1 [{%d own 1 0 0 2}]}", own.ID))

			sharedKey.Call(t, "DELETE "+accountPath(ada.ID), "").Refuses(t, 403, "forbidden")
			ada.Call(t, "DELETE "+accountPath(ada.ID), "").Has(t, 204)
			ada.Call(t, "GET /spaces", "").Refuses(t, 401, "invalid_key")
			sharedKey.Call(t, "GET /links", "").Refuses(t, 401, "invalid_key")
			s.Call(t, "GET "+accountPath(ada.ID), "").Refuses(t, 404, "account_not_found")
			s.Call(t, "DELETE "+accountPath(ada.ID), "").Refuses(t, 404, "account_not_found")
			s.Visit(t, "/lost").Has(t, 410)
			equal(t, "the owners", fmt.Sprint(apitest.Read[apitest.Space](t, s, shared.Path()).Owners), fmt.Sprint([]int64{bob.ID}))
			s.Call(t, "PUT /identities", `{"provider": "p", "subject": "ada"}`).Has(t, 201)
			equal(t, "the username's next holder is another account", s.NewUser(t, "ada").ID != ada.ID, true)
			db.finishErasures(s)
			s.Visit(t, "/kept").LeadsTo(t, site)
			equal(t, "the new account's username", len(apitest.All[apitest.Account](t, s, "/accounts?username=ada")), 1)
		})
		t.Run("the first administrator stays", func(t *testing.T) {
			s.Call(t, "PATCH "+accountPath(bob.ID), `{"role": "administrator"}`).Has(t, 200)
			s.Call(t, "DELETE /accounts/10000", "").Refuses(t, 409, "first_administrator")
			bob.Call(t, "DELETE /accounts/10000", "").Refuses(t, 409, "first_administrator")
		})
	})
}

func TestALongErasureOutlastsARestart(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	db, ada := openRecords(t, s, ""), s.NewUser(t, "ada")
	apitest.Together(erasure.Batch+10, func(i int) apitest.Answer {
		return ada.Call(t, "POST /spaces", fmt.Sprintf(`{"handle": "space-%d"}`, i))
	})
	ada.Register(t, `{"handle": "last"}`)
	links := make([]string, 1000)
	for i := range links {
		links[i] = fmt.Sprintf(`{"url": "%s%d", "space": "last"}`, site, i)
	}
	ada.Bulk(t, links...)
	s.Create(t, `{"url": %s}`, site)

	s.Call(t, "DELETE "+accountPath(ada.ID), "").Has(t, 204)
	s.Stop()
	if db.count("erasures WHERE passes = 0") == "0" {
		t.Log("the first pass ended before the stop")
	}
	s.Restart()
	db.awaitNone("erasures WHERE passes = 0")
	equal(t, "links with a destination", db.count("links WHERE url <> ''"), "1")
	equal(t, "spaces with a handle", db.count("spaces WHERE handle <> ''"), "1")
	equal(t, "codes", db.count("codes"), "1001")
}

func TestEachNodeErasesItsOwnClicks(t *testing.T) {
	t.Parallel()
	servers.EachShared(t, func(t *testing.T, database string) {
		s, away := apitest.Start(t, database), apitest.Start(t, database)
		db, acme := openRecords(t, s, database), s.Register(t, `{"handle": "acme"}`)
		s.Create(t, `{"url": %s, "code": "sale", "space": "acme"}`, site)
		away.Visit(t, "/sale").LeadsTo(t, site)
		away.AwaitClicks(t)
		away.Stop()
		s.Call(t, "DELETE "+acme.Path(), "").Has(t, 204)
		db.finishErasures(s)
		s.Stop()

		// An order that only this node can work on shows when it has made a round.
		db.cells("INSERT INTO erasures (kind, id, passes, due_at) VALUES ('account', 1, 0, 1)")
		away.Restart()
		away.Visit(t, "/sale").Has(t, 410)
		db.awaitNone("erasures WHERE passes = 0")
		away.Stop()
		equal(t, "clicks", openWarehouse(t, away).count("clicks"), "0")
	})
}
