package signin_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/signin"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/throttle"
)

func signUp(t *testing.T, g *apitest.Guest, address, username string) apitest.Landing {
	t.Helper()
	return g.Submit(t, address, "username", username, "password", password)
}

func TestInvitations(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		owner := s.NewUser(t, "owner")
		team := owner.Register(t, `{"handle": "team", "name": "<b>Team</b>"}`)
		signUp(t, s.Guest(), "/-/sign-up", "walk-in").Shows(t, 403, "need an invitation")

		ada := s.Guest()
		link := invite(t, s, `{"space": "team", "role": "viewer"}`).URL
		ada.Open(t, link).Shows(t, 200, "Join &lt;b&gt;Team", "as a viewer")
		signUp(t, ada, link, "OWNER").Shows(t, 409, "is taken", `value="OWNER"`)
		signUp(t, ada, link, "ada").Has(t, 200)
		ada.Call(t, "GET /links?space=team", "").Has(t, 200)
		ada.Call(t, "POST /links", `{"url": "example.com", "space": "team"}`).Has(t, 403)
		signUp(t, s.Guest(), link, "again").Has(t, 404)

		t.Run("an owner's serves only those who have an account, and lowers no role", func(t *testing.T) {
			for _, role := range []string{"editor", "viewer"} {
				made := invite(t, owner.Server, fmt.Sprintf(`{"space": "team", "role": %q}`, role))
				equal(t, "admits", made.Admits, false)
				signUp(t, s.Guest(), made.URL, "newcomer").Has(t, 403)
				ada.Submit(t, made.URL).Has(t, 200)
				ada.Call(t, "POST /links", `{"url": "example.com", "space": "team", "reuse": false}`).Has(t, 201)
			}
			equal(t, "an administrator's space key admits", invite(t, s.WithKey(t, `{"space": "team", "role": "owner"}`), `{}`).Admits, false)
		})
		t.Run("one without a space gives a space of one's own, once", func(t *testing.T) {
			link := invite(t, s, `{}`).URL
			answers := apitest.Together(4, func(i int) apitest.Answer { return signUp(t, s.Guest(), link, fmt.Sprint("racer", i)).Answer })
			equal(t, "admitted and refused", []int{len(answers[200]), len(answers[404])}, []int{1, 3})
			s.Call(t, "GET /spaces", "").Shows(t, 200, `"handle":"racer`)
		})
		t.Run("it lapses", func(t *testing.T) {
			withdrawn, orphan := invite(t, owner.Server, `{"space": "team"}`), invite(t, owner.Server, `{"space": "team", "role": "owner"}`)
			owner.Call(t, "DELETE "+withdrawn.path(), "").Has(t, 204)
			owner.Call(t, "DELETE "+withdrawn.path(), "").Refuses(t, 404, "invitation_not_found")
			ada.Submit(t, withdrawn.URL).Has(t, 404)
			s.SetMember(t, team, 10000, "owner")
			s.SetMember(t, team, owner.ID, "editor")
			ada.Submit(t, orphan.URL).Has(t, 404)
		})
		s.Restart(func(s *config.Settings) { s.Registration = signin.ByInvitation })
		owner.Register(t, `{"handle": "second"}`)
		signUp(t, s.Guest(), invite(t, owner.Server, `{"space": "second"}`).URL, "friend").Has(t, 200)
		signUp(t, s.Guest(), "/-/sign-up", "walk-in").Has(t, 403)
	})
}

func TestOpenRegistration(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", func(s *config.Settings) {
		s.Registration, s.SignUpRate = signin.Open, throttle.Rate{Count: 2, Per: time.Hour}
	})
	g := s.Guest()
	g.Open(t, "/-/sign-in").Shows(t, 200, "/-/sign-up")
	signUp(t, g, "/-/sign-up", "").Shows(t, 422, "Choose a username")
	signUp(t, g, "/-/sign-up", "main").Has(t, 200)
	g.Call(t, "GET /spaces", "").Shows(t, 200, `"handle":"space-`)
	g.Call(t, "GET /spaces/@main", "").Has(t, 404)
	signUp(t, s.Guest(), "/-/sign-up", "小明").Has(t, 200)
	signUp(t, s.Guest(), "/-/sign-up", "third").Shows(t, 429, "too many new accounts")
	signUp(t, s.Guest(), invite(t, s, `{}`).URL, "third").Has(t, 200)
}

func TestMail(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		s.Guest().Open(t, "/-/forgot").Shows(t, 200, "jaunt recover")
		box := newMailbox(t)
		s.Restart(box.use)

		for range 2 {
			made := apitest.Decode[invitation](t, s.Call(t, "POST /invitations", `{"email": " Ada@Example.com"}`, "Idempotency-Key: a"), 201)
			equal(t, "the answer", made, invitation{ID: 1, Mailed: true, Admits: true})
		}
		ada := s.Guest()
		signUp(t, ada, box.link(t, "ada@example.com"), "ada").Has(t, 200)
		signIn(t, s.Guest(), "ADA@example.com", password).Has(t, 200)
		s.Call(t, "POST /invitations", `{"email": "a@example.com\r\nBcc: b@example.com"}`).Refuses(t, 422, "invalid_email")

		t.Run("a link that cannot be mailed is handed over, and proves no address", func(t *testing.T) {
			made := invite(t, s, `{"email": "nobody@example.com"}`)
			found(t, "did not take", made.MailError)
			signUp(t, s.Guest(), made.URL, "bob").Has(t, 200)
			signIn(t, s.Guest(), "nobody@example.com", password).Has(t, 401)
		})
		t.Run("a forgotten password", func(t *testing.T) {
			g := s.Guest()
			for _, who := range []string{"unknown", "bob", "ada"} {
				g.Submit(t, "/-/forgot", "username", who).Shows(t, 200, "If that account has")
			}
			g.Submit(t, box.link(t, "ada@example.com"), "password", password).Has(t, 200)
			isOut(t, ada)
			ada = g
		})
		t.Run("a new address counts once it is confirmed", func(t *testing.T) {
			ada.Submit(t, "/-/forgot", "username", "ada").Has(t, 200)
			toOldAddress := box.link(t, "ada@example.com")
			ada.Submit(t, security, "change", "email", "email", "new@example.com", "current", "wrong").Shows(t, 403, "new@example.com")
			ada.Submit(t, security, "change", "email", "email", "new@example.com", "current", password).Shows(t, 200, "on its way")
			link := box.link(t, "new@example.com")
			signIn(t, s.Guest(), "new@example.com", password).Has(t, 401)
			s.SignedIn(t, 10000).Submit(t, link).Shows(t, 403, "another account")
			ada.Submit(t, link).Shows(t, 200, "is confirmed")
			signIn(t, s.Guest(), "new@example.com", password).Has(t, 200)
			signIn(t, s.Guest(), "ada@example.com", password).Has(t, 401)
			s.Guest().Open(t, toOldAddress).Has(t, 404)
			s.Guest().Submit(t, toOldAddress, "password", password).Has(t, 404)
		})
		t.Run("a deleted account leaves no session, and frees its address", func(t *testing.T) {
			id := apitest.Read[apitest.Page[apitest.Account]](t, s, "/accounts?username=ada").Items[0].ID
			ada.Call(t, fmt.Sprint("DELETE /accounts/", id), "").Has(t, 204)
			isOut(t, ada)
			for tries := 0; tries < 500 && signIn(t, s.Guest(), "new@example.com", password).Status == 403; tries++ {
				time.Sleep(20 * time.Millisecond)
			}
			signIn(t, s.Guest(), "new@example.com", password).Has(t, 401)
		})
		s.Stop()
		equal(t, "other letters", len(box.letters), 0)
	})
}
