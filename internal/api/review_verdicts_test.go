package api_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestOwnersCannotShedAVerdict(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		ada := newAuthor(t, s, "ada")
		for verdict, want := range map[string]struct {
			status int
			text   string
		}{"ban_link": {403, "has been disabled"}, "warn": {200, "may be unsafe"}} {
			l := ada.Create(t, coded(verdict))
			s.Visit(t, "/"+verdict).LeadsTo(t, l.URL)
			given := judge(t, s, l, verdict)
			s.Visit(t, "/"+verdict).Shows(t, want.status, want.text)

			ada.Edit(t, verdict, `{"url": "https://example.org/", "code": %s, "paused": true}`, verdict+"2")
			ada.Edit(t, verdict, `{"paused": false}`)
			ada.Delete(t, verdict)
			ada.Call(t, "POST /links", coded(verdict)).Refuses(t, 409, "code_taken")
			ada.Call(t, "POST /links/"+verdict+"/restore", `{"revision": 1}`).Has(t, 200)
			s.Visit(t, "/"+verdict).Shows(t, want.status, want.text)
			s.Visit(t, "/"+verdict+"2").Shows(t, want.status, want.text)

			for range 2 {
				undoVerdict(t, s, given).Has(t, 200)
			}
			s.Visit(t, "/"+verdict).LeadsTo(t, l.URL)
			entries := apitest.All[client.AuditEntry](t, s, fmt.Sprint("/audit?kind=review.*&actor=10000&subject=", l.ID))
			equal(t, "the audit log", column(entries, func(e client.AuditEntry) string { return e.Kind + " " + e.Name }),
				[]string{"review.undone " + verdict, "review.decided " + verdict})
		}

		l := ada.Create(t, coded("twice"))
		warning, ban := judge(t, s, l, "warn"), judge(t, s, l, "ban_link")
		equal(t, "listed as banned", codesOf(ada.List(t, "status=banned")), "twice")
		undoVerdict(t, s, warning).Refuses(t, 409, "verdict_superseded")
		undoVerdict(t, s, ban).Has(t, 200)
		s.Visit(t, "/twice").Shows(t, 200, "may be unsafe")
	})
}

func TestTheWarningPageCoversEveryWayOut(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		const hidden = "https://example.org/hidden"
		post := func(code, form string) apitest.Answer {
			return s.Send(t, "POST", "/"+code, strings.NewReader(form), "Content-Type: application/x-www-form-urlencoded", "User-Agent: "+apitest.Chrome)
		}
		for code, fields := range map[string]string{
			"plain": `"title": "t"`, "locked": `"password": "open sesame"`, "repeated": `"redirect_status": 307`,
			"over": `"max_clicks": 1, "expired_url": "https://example.org/fallback"`,
		} {
			judge(t, s, s.Create(t, `{"url": %s, "code": %s, `+fields+`}`, hidden, code), "warn")
		}
		s.Visit(t, "/plain?a=b").Shows(t, 200, `href="`+hidden+`?a=b"`, "/-/report?url=")
		s.Visit(t, "/plain+").Shows(t, 200, "warn that this link")
		post("repeated", "").Shows(t, 200, "may be unsafe")
		gate := s.Visit(t, "/locked")
		gate.Shows(t, 200, "needs a password", "warn that this link")
		equal(t, "the gate names the destination", strings.Contains(gate.Body+post("locked", "password=no").Body, hidden), false)
		post("locked", "password=open+sesame").Shows(t, 200, "may be unsafe", hidden)
		post("over", "").Shows(t, 200, "may be unsafe", hidden)
		s.Visit(t, "/over").Shows(t, 200, "may be unsafe", "https://example.org/fallback")
	})
}

func TestBansOfSpacesAndAccounts(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		ada, bob := newAuthor(t, s, "ada"), newAuthor(t, s, "bob")
		s.Call(t, fmt.Sprint("PUT /spaces/@bob/members/", ada.ID), `{"role": "editor"}`).Has(t, 200)
		own, guest := ada.Create(t, coded("own")), ada.Create(t, `{"url": %s, "code": "guest", "space": "bob"}`, site)
		bobs, spaceKey := bob.Create(t, coded("bobs")), ada.WithKey(t, `{"space": "ada"}`)
		visits := func() string {
			return fmt.Sprint(s.Visit(t, "/own").Status, s.Visit(t, "/guest").Status, s.Visit(t, "/bobs").Status)
		}
		equal(t, "at first", visits(), "302 302 302")
		sendReport(t, s, "own", "spam", "").Has(t, 303)
		sendReport(t, s, "guest", "spam", "").Has(t, 303)

		ban := judge(t, s, own, "ban_account")
		for range 2 {
			equal(t, "with the account banned", visits()+queued(t, s, ""), "403 403 302")
			ada.Call(t, "GET /links", "").Refuses(t, 401, "account_banned")
			spaceKey.Call(t, "GET /links", "").Refuses(t, 401, "account_banned")
			s.Restart()
		}
		equal(t, "for a colleague", bob.Get(t, guest.Code).Status, "banned")
		undoVerdict(t, s, ban).Has(t, 200)
		equal(t, "afterwards", visits()+" "+queued(t, ada.As(s.Key), ""), "302 302 302 own:reported guest:reported")

		ban = apitest.Made[client.Verdict](t, s, "/review/verdicts", `{"verdict": "ban_space", "space": "bob"}`)
		equal(t, "with the space banned", visits()+" "+queued(t, s, ""), "302 403 403 own:reported")
		bob.Call(t, "PATCH /spaces/@bob", `{"flags": []}`).Has(t, 403)
		s.Call(t, "POST /review/verdicts", fmt.Sprintf(`{"verdict": "ban_space", "link": %d}`, bobs.ID)).Refuses(t, 409, "already_banned")
		undoVerdict(t, s, ban).Has(t, 200)
		equal(t, "afterwards", visits(), "302 302 302")
		ada.Call(t, "GET /links", "").Has(t, 200)

		s.Call(t, fmt.Sprint("PATCH /accounts/", bob.ID), `{"role": "administrator"}`).Has(t, 200)
		for body, want := range map[string]apitest.Problem{
			`{"verdict": "ban_account", "account": 10000}`:                   {Status: 409, Code: "first_administrator"},
			fmt.Sprintf(`{"verdict": "ban_account", "account": %d}`, bob.ID): {Status: 409, Code: "own_account"},
			`{"verdict": "ban_account", "account": 7}`:                       {Status: 404, Code: "account_not_found"},
			`{"verdict": "ban_space", "space": 999999}`:                      {Status: 404, Code: "space_not_found"},
			`{"verdict": "ban_link", "link": 999999}`:                        {Status: 404, Code: "link_not_found"},
			`{"verdict": "warn", "space": "ada"}`:                            {Status: 422, Code: "invalid_space"},
			`{"verdict": "ban_space", "space": "ada", "url": "own"}`:         {Status: 422, Code: "invalid_link"},
			`{"verdict": "burn", "url": "own"}`:                              {Status: 422, Code: "invalid_verdict"},
		} {
			bob.Call(t, "POST /review/verdicts", body).Refuses(t, want.Status, want.Code)
		}
		equal(t, "verdicts", len(apitest.All[struct{}](t, s, "/review/verdicts")), 2)
	})
}

func TestHeldLinks(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		ada := newAuthor(t, s, "ada")
		s.Visit(t, "/"+s.Create(t, anyLink).Code).Has(t, 302)
		l := ada.Create(t, coded("new"))
		isHeld := func(when, causes string) {
			t.Helper()
			s.Visit(t, "/new").Shows(t, 403, "waiting for review")
			s.Visit(t, "/new+").Has(t, 403)
			equal(t, when, codesOf(ada.List(t, "status=held"))+" "+queued(t, s, ""), "new new:"+causes)
		}
		equal(t, "the status", l.Status, "held")
		isHeld("at first", "held")

		seen := reviewItem(t, s, l).Digest
		ada.Edit(t, "new", `{"url": "https://example.org/switched"}`)
		for _, verdict := range []string{"allow", "warn"} {
			s.Call(t, "POST /review/verdicts", apitest.JSON(`{"verdict": %s, "url": "new", "seen": %s}`, verdict, seen)).Refuses(t, 409, "destinations_changed")
			s.Call(t, "POST /review/verdicts", apitest.JSON(`{"verdict": %s, "url": "new"}`, verdict)).Refuses(t, 422, "invalid_seen")
		}
		undoVerdict(t, s, judge(t, s, l, "allow")).Has(t, 200)
		isHeld("after an undone approval", "edited+held")

		for _, patch := range []string{
			`"url": "https://example.org/1"`, `"expired_url": "https://example.org/2"`, `"forward_path": true`,
			`"rules": [{"when": {"os": ["iOS"]}, "url": "https://example.org/3"}]`,
			`"variants": [{"name": "a", "url": "https://example.org/4", "weight": 1}, {"name": "b", "url": "https://example.org/1", "weight": 1}]`,
		} {
			judge(t, s, l, "allow")
			ada.Edit(t, "new", `{"title": %s}`, patch)
			s.Visit(t, "/new").Has(t, 302)
			ada.Edit(t, "new", "{"+patch+"}")
			isHeld("after "+patch, "edited")
		}

		judge(t, s, l, "allow")
		ban := judge(t, s, l, "ban_link")
		ada.Edit(t, "new", `{"url": "https://example.org/5"}`)
		undoVerdict(t, s, ban).Has(t, 200)
		isHeld("after an edit under a ban", "edited")

		judge(t, s, l, "allow")
		runJob(t, ada.Server, `{"filter": {"status": "all"}, "edit": {"expired_url": "https://example.org/6"}}`)
		isHeld("after a job", "edited")

		s.Restart(func(s *config.Settings) { s.Hold.NewFor = time.Microsecond })
		isHeld("after a restart", "edited")
		equal(t, "of an older account", ada.Create(t, anyLink).Status, "active")
	}, holdingNewAccounts)
}

func TestAnApprovalDoesNotRaceWithAnEdit(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		ada := newAuthor(t, s, "ada")
		for range 10 {
			l := ada.Create(t, anyLink)
			approval := fmt.Sprintf(`{"verdict": "allow", "link": %d, "seen": %q}`, l.ID, reviewItem(t, s, l).Digest)
			apitest.Together(2, func(caller int) apitest.Answer {
				if caller == 0 {
					return s.Call(t, "POST /review/verdicts", approval)
				}
				return ada.Call(t, "PATCH /links/"+l.Code, `{"url": "https://example.org/unseen"}`)
			})
			s.Visit(t, "/"+l.Code).Has(t, 403)
			equal(t, "the item", reviewItem(t, s, l).Status, "open")
		}
	}, holdingNewAccounts)
}

func TestVerdictsReachOtherNodes(t *testing.T) {
	t.Parallel()
	servers.EachShared(t, func(t *testing.T, database string) {
		s := apitest.Start(t, database)
		l, other := newAuthor(t, s, "ada").Create(t, coded("prize")), apitest.Start(t, database)
		await := func(status int) {
			t.Helper()
			for began := time.Now(); other.Visit(t, "/prize").Status != status; time.Sleep(20 * time.Millisecond) {
				if time.Since(began) > deliveredWithin {
					t.Fatalf("the other node does not come to answer %d", status)
				}
			}
		}
		await(302)
		for _, verdict := range []string{"ban_link", "ban_account"} {
			ban := judge(t, s, l, verdict)
			await(403)
			undoVerdict(t, other, ban).Has(t, 200)
			await(302)
		}
	})
}
