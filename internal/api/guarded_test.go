package api_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

const hidden = site + "hidden-place"

func read(t *testing.T, s *apitest.Server, code string) client.Link {
	t.Helper()
	return apitest.Decode[client.Link](t, s.Call(t, "GET /links/"+code, ""), 200)
}

// smart makes a link to hidden, with more fields.
func smart(t *testing.T, s *apitest.Server, code, fields string) {
	t.Helper()
	s.Call(t, "POST /links", fmt.Sprintf(`{"url": %q, "code": %q, %s}`, hidden, code, fields)).Has(t, 201)
}

func submit(t *testing.T, s *apitest.Server, target, form string, header ...string) apitest.Answer {
	t.Helper()
	return s.Send(t, http.MethodPost, target, strings.NewReader(form),
		append([]string{"User-Agent: " + apitest.Chrome, "Content-Type: application/x-www-form-urlencoded"}, header...)...)
}

func redirects(t *testing.T, a apitest.Answer, status int, location string) {
	t.Helper()
	if a.Status != status || a.Header.Get("Location") != location {
		t.Errorf("%v; want %d %s", a, status, location)
	}
}

// withholds checks for a page that says the words, and nothing of the destination.
func withholds(t *testing.T, a apitest.Answer, status int, words string) {
	t.Helper()
	if a.Status != status || a.Header.Get("Location") != "" || !strings.Contains(a.Body, words) ||
		strings.Contains(a.Body+fmt.Sprint(a.Header), "hidden-place") || a.Header.Get("Cache-Control") != "no-store" {
		t.Errorf("%v; want %d and %q, without the destination", a, status, words)
	}
}

func TestClickLimits(t *testing.T) {
	t.Parallel()
	runDescribed(t, func(t *testing.T, s *apitest.Server) {
		t.Run("sixty at once get exactly seven", func(t *testing.T) {
			smart(t, s, "seven", `"max_clicks": 7`)
			withholds(t, s.Visit(t, "/seven", "User-Agent: curl/8.5.0"), 200, "limited")
			withholds(t, s.Visit(t, "/seven", "Sec-Purpose: prefetch"), 200, "limited")
			withholds(t, s.Send(t, http.MethodHead, "/seven", nil, "User-Agent: "+apitest.Chrome), 200, "")
			withholds(t, submit(t, s, "/seven", "", "User-Agent: curl/8.5.0"), 403, "only in a browser")
			withholds(t, s.Visit(t, "/seven+"), 200, "does not say")
			equal(t, "left", *read(t, s, "seven").ClicksLeft, 7)

			answers := apitest.Together(60, func(int) apitest.Answer { return s.Visit(t, "/seven") })
			equal(t, "statuses", statusesOf(answers), map[int]int{302: 7, 410: 53})
			for _, a := range answers[410] {
				withholds(t, a, 410, "used up")
			}
			equal(t, "totals", s.Stats(t, "code=seven"), apitest.Totals{Clicks: 7, Visitors: 1, Addresses: 1, Bots: 1})
			equal(t, "used up", codesOf(s.List(t, "status=used_up")), "seven")
		})
		t.Run("a higher limit gives the difference", func(t *testing.T) {
			s.Edit(t, "seven", `{"max_clicks": 8, "expired_url": %s}`, other)
			s.Visit(t, "/seven").LeadsTo(t, hidden)
			s.Visit(t, "/seven?a=1").LeadsTo(t, other)
			equal(t, "clicks, without the fallback's", s.Stats(t, "code=seven").Clicks, 8)
			equal(t, "without a limit", s.Edit(t, "seven", `{"max_clicks": null}`).Status, "active")
			s.Visit(t, "/seven").LeadsTo(t, hidden)
		})
		t.Run("a new limit counts the clicks so far", func(t *testing.T) {
			s.Edit(t, "seven", `{"max_clicks": 10}`)
			equal(t, "left", *read(t, s, "seven").ClicksLeft, 1)
			equal(t, "below them", s.Edit(t, "seven", `{"max_clicks": 9}`).Status, "used_up")
		})
		t.Run("a one-time link waits for its button", func(t *testing.T) {
			smart(t, s, "once", `"max_clicks": 1`)
			for range 2 {
				withholds(t, s.Visit(t, "/once"), 200, `<form method="post">`)
			}
			answers := apitest.Together(20, func(int) apitest.Answer { return submit(t, s, "/once?a=1", "") })
			equal(t, "statuses", statusesOf(answers), map[int]int{303: 1, 410: 19})
			redirects(t, answers[303][0], 303, hidden+"?a=1")
		})
		t.Run("what is spent outlasts a restart", func(t *testing.T) {
			smart(t, s, "two", `"max_clicks": 2`)
			s.Visit(t, "/two").LeadsTo(t, hidden)
			s.Restart()
			s.Visit(t, "/two").LeadsTo(t, hidden)
			withholds(t, s.Visit(t, "/two"), 410, "used up")
			withholds(t, s.Visit(t, "/once"), 410, "used up")
		})
	})
}

func TestPasswordsAndPrivateLinks(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	const secret = "op\u00e9n sesame & co"
	right := "password=" + url.QueryEscape(secret)

	t.Run("a password", func(t *testing.T) {
		smart(t, s, "door", apitest.JSON(`"password": %s, "redirect_status": 307, "preview": {"title": "Launch"}`, secret))
		withholds(t, s.Visit(t, "/door?"+right), 200, `name="password"`)
		withholds(t, s.Visit(t, "/door", "User-Agent: Twitterbot/1.0"), 200, `property="og:title" content="Launch"`)
		withholds(t, s.Visit(t, "/door+"), 200, "does not say")
		withholds(t, submit(t, s, "/door?"+right, ""), 403, "Enter the password")
		withholds(t, submit(t, s, "/door", "password=wrong"), 403, "not the password")
		s.Send(t, http.MethodPut, "/door", strings.NewReader(right)).Refuses(t, 405, "method_not_allowed")
		// Some keyboards send the accent apart.
		typed := "password=" + url.QueryEscape("ope\u0301n sesame & co") + "&referrer=https://news.example/"
		redirects(t, submit(t, s, "/door?a=1&qr", typed, "Referer: "+s.URL+"/door"), 303, hidden+"?a=1")
		equal(t, "clicks", s.Stats(t, "code=door&referrer=news.example&source=qr").Clicks, 1)

		equal(t, "has_password", read(t, s, "door").HasPassword, true)
		for _, route := range []string{"GET /links/door", "GET /links", "GET /links/door/history", "GET /links/door/explain"} {
			if body := s.Call(t, route, "").Body; strings.Contains(body, "sesame") || strings.Contains(body, "argon") {
				t.Errorf("%s shows %s", route, body)
			}
		}
		inNoFile(t, s.Data, "sesame")
	})
	t.Run("guesses are limited by address", func(t *testing.T) {
		answers := apitest.Together(20, func(i int) apitest.Answer {
			return submit(t, s, "/door", fmt.Sprint("password=", i), fmt.Sprintf("X-Forwarded-For: 2001:db8::%x", i+1))
		})
		if wrong := len(answers[403]); wrong < 5 || wrong+len(answers[429]) != 20 || len(answers[429]) == 0 {
			t.Errorf("statuses %v; want five guesses, and then refusals", statusesOf(answers))
		}
		refused := submit(t, s, "/door", right, "X-Forwarded-For: 2001:db8::ffff")
		if withholds(t, refused, 429, "too many"); refused.Header.Get("Retry-After") == "" {
			t.Error("no Retry-After")
		}
		redirects(t, submit(t, s, "/door", right, "X-Forwarded-For: 2001:db8:1::1"), 303, hidden)
	})
	t.Run("a wrong password spends no click", func(t *testing.T) {
		s.Edit(t, "door", `{"max_clicks": 3}`)
		left := *read(t, s, "door").ClicksLeft
		submit(t, s, "/door", "password=wrong").Has(t, 403)
		s.Edit(t, "door", `{"password": null}`)
		equal(t, "left", *read(t, s, "door").ClicksLeft, left)
		redirects(t, s.Visit(t, "/door"), 307, hidden)
	})
	t.Run("reuse tells passwords apart", func(t *testing.T) {
		const body = `{"url": "example.org", "reuse": true, "password": %s}`
		first := s.Create(t, body, "one")
		s.Create(t, body, "two")
		s.Create(t, `{"url": "example.org", "reuse": true}`)
		equal(t, "reused", apitest.Decode[apitest.Link](t, s.Call(t, "POST /links", apitest.JSON(body, "one")), 200).ID, first.ID)
	})
	t.Run("a private link", func(t *testing.T) {
		owner, member, stranger := s.NewUser(t, "owner"), s.NewUser(t, "member"), s.NewUser(t, "stranger")
		team := owner.Register(t, `{"handle": "team"}`)
		owner.SetMember(t, team, member.ID, "viewer")
		smart(t, s, "wiki", `"private": true, "space": "team"`)
		withholds(t, s.Visit(t, "/wiki"), 401, `name="key"`)
		withholds(t, s.Visit(t, "/wiki+"), 200, "does not say")
		withholds(t, submit(t, s, "/wiki", ""), 401, "not valid")
		withholds(t, s.Visit(t, "/wiki", "Authorization: Bearer nonsense"), 401, "not valid")
		withholds(t, s.Visit(t, "/wiki", "Authorization: Bearer "+stranger.Secret()), 403, "not of a member")
		s.Visit(t, "/wiki", "Authorization: Bearer "+member.Secret()).LeadsTo(t, hidden)
		redirects(t, submit(t, s, "/wiki", "key="+member.Secret()), 303, hidden)
		owner.Call(t, fmt.Sprintf("DELETE /spaces/%d/members/%d", team.ID, member.ID), "").Has(t, 200)
		withholds(t, submit(t, s, "/wiki", "key="+member.Secret()), 403, "not of a member")
	})
}
