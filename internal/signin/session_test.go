package signin_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/width"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/throttle"
)

func TestPasswordsAndSessions(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		ada := s.NewUser(t, "Ada")
		first, second := s.Guest(), s.Guest()
		signIn(t, first, "ada", "").Shows(t, 401, "is wrong")

		link, spare := s.ResetLink(t, ada.ID), s.ResetLink(t, ada.ID)
		first.Open(t, link).Shows(t, 200, `value="Ada"`)
		first.Submit(t, link, "password", "short").Shows(t, 422, "at least 10")
		first.Submit(t, link, "password", strings.Repeat("x", 257)).Shows(t, 422, "at most 256")
		first.Submit(t, link, "password", password).Has(t, 200)
		for _, used := range []string{link, spare} {
			second.Submit(t, used, "password", "another password").Shows(t, 404, "has been used")
		}
		isOut(t, second)
		signIn(t, second, " ADA ", password).Has(t, 200)

		t.Run("the cookie does what the account may", func(t *testing.T) {
			first.Call(t, "POST /spaces", `{"handle": "team"}`).Has(t, 201)
			first.Call(t, "POST /links", `{"url": "example.com", "space": "team"}`).Has(t, 201)
			first.Call(t, "GET /spaces/@team", "").Has(t, 200)
			first.Call(t, "GET /clicks/live?space=team&seconds=0.01", "").Has(t, 200)
			first.Call(t, "GET /spaces/@main", "").Has(t, 404)
			first.Call(t, "GET /status", "").Has(t, 403)
			first.Call(t, "GET /keys/current", "").Refuses(t, 404, "key_not_found")
		})
		t.Run("another site cannot use it", func(t *testing.T) {
			for _, forged := range []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Origin: https://evil.example", "Origin: null"} {
				s.Send(t, "POST", "/api/v1/spaces", strings.NewReader(`{"handle": "forged"}`), first.Cookies(), forged).Has(t, 401)
				s.Send(t, "POST", "/-/sign-out", nil, first.Cookies(), forged).Shows(t, 403, "another site")
			}
			s.Send(t, "GET", "/api/v1/spaces", nil, first.Cookies(), "Authorization: Bearer wrong").Has(t, 401)
			isIn(t, first, "Ada")
		})
		t.Run("a new password ends the other sessions", func(t *testing.T) {
			first.Submit(t, security, "change", "password", "current", "not the password", "password", "a new password").Has(t, 403)
			isIn(t, second, "Ada")
			first.Submit(t, security, "change", "password", "current", password, "password", "a new password").Shows(t, 200, "is changed")
			isOut(t, second)
			signIn(t, second, "ada", password).Has(t, 401)
			signIn(t, second, "ada", "a new password").Has(t, 200)
		})
		s.Restart()
		t.Run("sessions end one by one, or all at once", func(t *testing.T) {
			other := found(t, `name="session" value="(\w+)"`, first.Open(t, security).Body)
			s.SignedIn(t, 10000).Submit(t, security, "change", "session", "session", other).Has(t, 200)
			isIn(t, second, "Ada")
			first.Submit(t, security, "change", "session", "session", other).Has(t, 200)
			isOut(t, second)

			signIn(t, second, "ada", "a new password").Has(t, 200)
			copied := second.Cookies()
			second.Submit(t, "/-/sign-out").Has(t, 200)
			s.Send(t, "GET", "/api/v1/spaces", nil, copied).Refuses(t, 401, "signed_out")

			s.Call(t, fmt.Sprintf("GET /accounts/%d/sign-in", ada.ID), "").Shows(t, 200, `"sessions":1`, `"password":true`)
			s.Call(t, fmt.Sprintf("DELETE /accounts/%d/sessions", ada.ID), "").Has(t, 204)
			isOut(t, first)
		})
		t.Run("an account that becomes a visitor is out", func(t *testing.T) {
			signIn(t, first, "ada", "a new password").Has(t, 200)
			s.Call(t, fmt.Sprintf("PATCH /accounts/%d", ada.ID), `{"role": "visitor"}`).Has(t, 200)
			isOut(t, first)
			signIn(t, first, "ada", "a new password").Shows(t, 403, "cannot sign in")
		})
		s.Call(t, "GET /audit?kind=credentials.edited", "").Shows(t, 200, `"password"`, `"sessions"`)
	})
}

func TestTheCookie(t *testing.T) {
	t.Parallel()
	for base, want := range map[string]string{
		"http://sho.example":     `^jaunt_session=\w{26}; Path=/; Max-Age=1; HttpOnly; SameSite=Lax$`,
		"https://sho.example":    `^__Host-jaunt_session=\w{26}; Path=/; Max-Age=1; HttpOnly; Secure; SameSite=Lax$`,
		"https://sho.example/go": `^jaunt_session=\w{26}; Path=/go/; Max-Age=1; HttpOnly; Secure; SameSite=Lax$`,
	} {
		t.Run(base, func(t *testing.T) {
			t.Parallel()
			s := apitest.Start(t, "", func(s *config.Settings) { s.BaseURL, s.SessionLifetime = base, time.Second })
			link, _ := url.Parse(s.ResetLink(t, 10000))
			set := s.Send(t, "POST", link.RequestURI(), strings.NewReader("password=0123456789"), "Content-Type: application/x-www-form-urlencoded")
			equal(t, "the next page", "http"+strings.TrimPrefix(strings.TrimPrefix(base, "https"), "http")+"/-/", "http://sho.example"+set.Header.Get("Location"))
			cookie, _, _ := strings.Cut(found(t, want, set.Header.Get("Set-Cookie")), ";")
			time.Sleep(time.Second)
			s.Send(t, "GET", "/api/v1/spaces", nil, "Cookie: "+cookie).Refuses(t, 401, "signed_out")
		})
	}
}

func TestSignInLeadsOnlyToOwnPages(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	for next, want := range map[string]string{
		"/-/security?a=b": "/-/security?a=b", "https://evil.example/-/": "/-/", "//evil.example/-/": "/-/", "/-/../link": "/-/",
		"/-/%2e%2e/link": "/-/", `/-/..\link`: "/-/", "/link": "/-/", "/-/\t..": "/-/",
	} {
		s.Visit(t, "/-/sign-in?next="+url.QueryEscape(next)).Shows(t, 200, `name="next" value="`+want+`"`)
	}
}

func TestGuessingPasswords(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", func(s *config.Settings) { s.WrongPasswordRate = throttle.Rate{Count: 12, Per: time.Hour} })
	s.SignedIn(t, 10000)
	guesser, owner := s.Guest(), s.Guest()
	guesser.Header.Set("X-Forwarded-For", "93.184.216.34")
	owner.Header.Set("X-Forwarded-For", "93.184.216.35")
	// An unknown account is limited like a real one, so that the limit tells nothing.
	for _, who := range []string{"admin", "nobody"} {
		for range 5 {
			signIn(t, guesser, who, "guess").Shows(t, 401, "The username or the password is wrong", `value="`+who)
		}
		refused := signIn(t, guesser, who, password)
		refused.Shows(t, 429, "too many wrong passwords")
		found(t, `^\d+$`, refused.Header.Get("Retry-After"))
		signIn(t, guesser, "@"+width.Widen.String(who), password).Has(t, 429)
	}
	signIn(t, guesser, "<third>", "guess").Shows(t, 401, "&lt;third&gt;")
	signIn(t, guesser, "fourth", "guess").Has(t, 401)
	signIn(t, guesser, "fifth", "guess").Has(t, 429)
	signIn(t, owner, "admin", password).Has(t, 200)
}

func TestPrivateLinksOpenForSignedInMembers(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", func(s *config.Settings) { s.Domains = []string{"brand.example"} })
	s.Create(t, `{"url": "https://example.com/home", "code": "in", "private": true}`)
	s.Create(t, `{"url": "https://example.com/brand", "code": "in", "private": true, "domain": "brand.example"}`)
	member, stranger := s.SignedIn(t, 10000), s.SignedIn(t, s.NewUser(t, "stranger").ID)

	s.Visit(t, "/in", member.Cookies()).LeadsTo(t, "https://example.com/home")
	s.Visit(t, "/in", stranger.Cookies()).Shows(t, 403, "not a member")
	s.Visit(t, "/in", "Cookie: jaunt_session=stale").Shows(t, 401, "/-/open?url=")

	onward := found(t, `href="([^"]+/-/open[^"]+)"`, s.Visit(t, "/in", "Host: brand.example").Body)
	equal(t, "without a session", s.Guest().Open(t, onward).URL.Path, "/-/sign-in")
	page := member.Open(t, onward)
	page.Shows(t, 200, `://brand.example/in"`)
	pass := found(t, `name="key" value="([^"]+)"`, page.Body)
	post := func(host, key string) apitest.Answer {
		return s.Send(t, "POST", "/in", strings.NewReader("key="+key), host, "User-Agent: "+apitest.Chrome, "Content-Type: application/x-www-form-urlencoded")
	}
	equal(t, "the destination", post("Host: brand.example", pass).Header.Get("Location"), "https://example.com/brand")
	post("Host: brand.example", pass+"x").Has(t, 401)
	post("Host: 127.0.0.1", pass).Has(t, 401)
	s.As(pass).Call(t, "GET /spaces", "").Has(t, 401)
	member.Open(t, "/-/open?url=https://evil.example/in").Shows(t, 422, "not a short link")
	equal(t, "sign-in on another domain", s.Visit(t, "/-/sign-in", "Host: brand.example").Header.Get("Location"), s.URL+"/-/sign-in")
}
