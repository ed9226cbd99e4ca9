package api_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestABanStopsSessionsAndSignIn(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		ada, bob := newAuthor(t, s, "ada"), newAuthor(t, s, "bob")
		bob.Call(t, fmt.Sprint("PUT /spaces/@bob/members/", ada.ID), `{"role": "viewer"}`).Has(t, 200)
		bob.Create(t, `{"url": %s, "code": "private", "private": true}`, site)
		browser, reset := s.SignedIn(t, ada.ID), s.ResetLink(t, ada.ID)
		signIn := func() apitest.Landing {
			return s.Guest().Submit(t, "/-/sign-in", "username", "ada", "password", apitest.Password)
		}
		isWelcome := func() {
			t.Helper()
			browser.Call(t, "GET /spaces", "").Has(t, 200)
			browser.Open(t, "/-/security").Shows(t, 200, "signed in as ada")
			s.Visit(t, "/private", browser.Cookies()).LeadsTo(t, site)
			signIn().Shows(t, 200, `"username":"ada"`)
			s.Guest().Open(t, reset).Has(t, 200)
		}
		isWelcome()

		ban := apitest.Made[client.Verdict](t, s, "/review/verdicts", `{"verdict": "ban_account", "account": %d}`, ada.ID)
		browser.Call(t, "GET /spaces", "").Refuses(t, 401, "signed_out")
		browser.Call(t, fmt.Sprint("DELETE /accounts/", ada.ID), "").Has(t, 401)
		equal(t, "the page", browser.Open(t, "/-/security").URL.Path, "/-/sign-in")
		s.Visit(t, "/private", browser.Cookies()).Has(t, 401)
		signIn().Shows(t, 403, "cannot sign in")
		s.Guest().Submit(t, reset, "password", "a password of the banned").Shows(t, 403, "cannot sign in")

		undoVerdict(t, s, ban).Has(t, 200)
		isWelcome()
	})
}

func TestTheLinksOfADeletedAccountCanBeBannedAndFreed(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		ada, bob := newAuthor(t, s, "ada"), newAuthor(t, s, "bob")
		bob.Call(t, fmt.Sprint("PUT /spaces/@bob/members/", ada.ID), `{"role": "editor"}`).Has(t, 200)
		l := ada.Create(t, `{"url": %s, "code": "poster", "space": "bob"}`, site)
		ban := apitest.Made[client.Verdict](t, s, "/review/verdicts", `{"verdict": "ban_account", "account": %d, "note": "personal"}`, ada.ID)

		s.Call(t, fmt.Sprint("DELETE /accounts/", ada.ID), "").Has(t, 204)
		for began := time.Now(); strings.Contains(s.Call(t, "GET /review/verdicts", "").Body, "personal"); time.Sleep(10 * time.Millisecond) {
			if time.Since(began) > deliveredWithin {
				t.Fatal("the verdict keeps its note")
			}
		}
		s.Visit(t, "/poster").Has(t, 403)
		undoVerdict(t, s, ban).Has(t, 200)
		s.Visit(t, "/poster").LeadsTo(t, site)

		judge(t, s, l, "ban_account")
		s.Visit(t, "/poster").Has(t, 403)
	})
}
