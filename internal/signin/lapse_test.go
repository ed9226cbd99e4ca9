package signin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestAResetLapsesWithItsAdministrator(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	deputy := s.NewUser(t, "deputy")
	account := fmt.Sprintf("PATCH /accounts/%d", deputy.ID)
	s.Call(t, account, `{"role": "administrator"}`).Has(t, 200)
	kept := apitest.Made[invitation](t, deputy.Server, "/accounts/10000/resets", `{"clear_two_step": true}`).URL
	s.Guest().Open(t, kept).Has(t, 200)
	s.Call(t, account, `{"role": "member"}`).Has(t, 200)
	s.Guest().Submit(t, kept, "password", password).Has(t, 404)
}

func TestAPassEndsWithItsSession(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	s.Create(t, `{"url": "https://example.com/home", "code": "in", "private": true}`)
	member := s.SignedIn(t, 10000)
	pass := found(t, `name="key" value="([^"]+)"`, member.Open(t, "/-/open?url="+s.URL+"/in").Body)
	post := func() apitest.Answer {
		return s.Send(t, "POST", "/in", strings.NewReader("key="+pass), "Content-Type: application/x-www-form-urlencoded")
	}
	post().Has(t, 303)
	member.Submit(t, "/-/sign-out").Has(t, 200)
	post().Has(t, 401)
}

func TestAPassIsNotSentOnToADestination(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	s.Create(t, `{"url": "https://example.com/", "code": "on", "redirect_status": 307}`)
	pass := found(t, `name="key" value="([^"]+)"`, s.SignedIn(t, 10000).Open(t, "/-/open?url="+s.URL+"/on").Body)
	for key, status := range map[string]int{pass: 303, "other": 307} {
		s.Send(t, "POST", "/on", strings.NewReader("key="+key), "Content-Type: application/x-www-form-urlencoded").Has(t, status)
	}
}
