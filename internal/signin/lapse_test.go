package signin_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestOneTimeLinksLapseWithAge(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	reset, join := s.ResetLink(t, 10000), invite(t, s, `{}`).URL
	db, err := sql.Open("sqlite3", filepath.Join(s.Data, "jaunt.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var aged time.Duration
	for _, at := range []struct {
		age         time.Duration
		reset, join int
	}{{23 * time.Hour, 200, 200}, {25 * time.Hour, 404, 200}, {167 * time.Hour, 404, 200}, {169 * time.Hour, 404, 404}} {
		if _, err := db.ExecContext(t.Context(), "UPDATE one_time_links SET expires_at = expires_at - ?", (at.age - aged).Microseconds()); err != nil {
			t.Fatal(err)
		}
		aged = at.age
		s.Guest().Open(t, reset).Has(t, at.reset)
		s.Guest().Open(t, join).Has(t, at.join)
	}
	s.Guest().Submit(t, reset, "password", password).Shows(t, 404, "has expired")
	signUp(t, s.Guest(), join, "late").Shows(t, 404, "has expired")
}

func TestTheFiftyFirstSessionEndsTheOldest(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	oldest, second := s.SignedIn(t, s.NewUser(t, "ada").ID), s.Guest()
	signIn(t, second, "ada", password).Has(t, 200)
	for range 48 {
		signIn(t, s.Guest(), "ada", password).Has(t, 200)
	}
	isIn(t, oldest, "ada")
	signIn(t, s.Guest(), "ada", password).Has(t, 200)
	isOut(t, oldest)
	isIn(t, second, "ada")
}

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
