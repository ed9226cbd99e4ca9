package anonymous_test

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/throttle"
)

const (
	site  = "https://example.com/"
	plain = `{"url": "` + site + `"}`
)

func allowing(tries int64) func(*config.Settings) {
	return func(c *config.Settings) {
		c.AllowAnonymous, c.AnonymousRate = true, throttle.Rate{Count: tries, Per: time.Hour}
	}
}

func post(t *testing.T, s *apitest.Server, body string, header ...string) apitest.Answer {
	t.Helper()
	return s.Send(t, "POST", "/api/v1/links", strings.NewReader(body), header...)
}

func submit(t *testing.T, s *apitest.Server, typed string, header ...string) apitest.Answer {
	t.Helper()
	return s.Send(t, "POST", "/-/shorten", strings.NewReader(url.Values{"url": {typed}, "code": {"chosen"}}.Encode()),
		append(header, "Content-Type: application/x-www-form-urlencoded")...)
}

func TestOffByDefault(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	post(t, s, plain).Refuses(t, 401, "missing_key")
	s.Visit(t, "/-/shorten").Has(t, 404)
	submit(t, s, site).Has(t, 404)
	s.Call(t, "GET /spaces/@anonymous", "").Has(t, 404)

	// Whoever holds the handle must not be given the links.
	squatter := s.NewUser(t, "squatter")
	squatted := squatter.Register(t, `{"handle": "anonymous"}`)
	s.Restart(allowing(0))
	s.Guest().Open(t, "/").Shows(t, 200, `href="/-/shorten"`)
	made := apitest.Decode[client.Link](t, post(t, s, plain), 201)
	if made.Space == squatted.ID {
		t.Error("the link went to the space that held the handle")
	}
	squatter.Call(t, "GET /links/"+made.Code, "").Has(t, 404)

	s.Restart(func(c *config.Settings) { c.AllowAnonymous = false })
	post(t, s, plain).Refuses(t, 401, "missing_key")
	s.Visit(t, "/"+made.Code).LeadsTo(t, site)
}

func TestShortening(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		made, err := client.ShortenAnonymously(t.Context(), s.URL, site)
		if err != nil {
			t.Fatal(err)
		}
		s.Visit(t, "/"+made.Code).LeadsTo(t, site)
		home := apitest.Read[apitest.Space](t, s, "/spaces/@anonymous")

		t.Run("only a plain web link can be made", func(t *testing.T) {
			for field, value := range map[string]string{
				"code": `"mine"`, "space": "1", "reuse": "true", "scheme": `"hash"`, "password": `"secret"`, "expires_at": "null",
				"forward_path": "true", "redirect_status": "301", "expired_url": `"example.org"`, "rules": "[]", "domain": `"example.org"`,
			} {
				post(t, s, fmt.Sprintf(`{"url": %q, %q: %s}`, site, field, value)).Refuses(t, 403, "needs_key", field)
			}
			for _, destination := range []string{"tel:+15550100", "MAILTO:a@example.com", "javascript:alert(1)", ""} {
				post(t, s, apitest.JSON(`{"url": %s}`, destination)).Has(t, 422)
			}
			post(t, s, "{}").Has(t, 422)
			post(t, s, "{").Has(t, 400)
			post(t, s, plain+strings.Repeat(" ", 64<<10)).Refuses(t, 413, "body_too_large")
			post(t, s, plain, "Idempotency-Key: k").Refuses(t, 403, "needs_key")
			post(t, s, plain, "Sec-Fetch-Site: cross-site").Refuses(t, 403, "cross_site")
			post(t, s, plain, "Authorization: Bearer ").Refuses(t, 401, "missing_key")
			post(t, s, plain, "Authorization: Bearer wrong").Refuses(t, 401, "invalid_key")
			if links := s.List(t, "space=anonymous"); len(links) != 1 {
				t.Errorf("the space has %d links; want 1", len(links))
			}
		})
		t.Run("every other operation still needs a key", func(t *testing.T) {
			document := apitest.Decode[struct {
				Paths map[string]map[string]struct{ Security *[]struct{} }
			}](t, s.Visit(t, "/api/v1/openapi.json"), 200)
			parameter, tried := regexp.MustCompile(`\{\w+\}`), 0
			for path, methods := range document.Paths {
				for method, op := range methods {
					if op.Security == nil && (method != "post" || path != "/links") {
						tried++
						s.Send(t, strings.ToUpper(method), "/api/v1"+parameter.ReplaceAllString(path, made.Code), strings.NewReader(plain)).
							Refuses(t, 401, "missing_key")
					}
				}
			}
			if tried < 50 {
				t.Errorf("only %d operations were tried", tried)
			}
		})
		t.Run("the form", func(t *testing.T) {
			s.Visit(t, "/-/shorten").Has(t, 200)
			const destination = site + `?a=1&b='2'`
			short := regexp.MustCompile(`id="short" value="([^"]+)"`).FindStringSubmatch(submit(t, s, destination).Body)
			if short == nil {
				t.Fatal("the page shows no short link")
			}
			s.Visit(t, strings.TrimPrefix(html.UnescapeString(short[1]), s.URL)).LeadsTo(t, destination)
			s.Visit(t, "/chosen").Has(t, 404)
			refused := submit(t, s, `javascript:"><script>`)
			if refused.Status != 422 || strings.Contains(refused.Body, "<script>") || !strings.Contains(refused.Body, `value="javascript:&#34;&gt;&lt;script&gt;"`) {
				t.Errorf("%d %s", refused.Status, refused.Body)
			}
			submit(t, s, site, "Origin: https://example.org").Has(t, 403)
		})
		t.Run("administrators have the last word", func(t *testing.T) {
			s.Call(t, "POST /blocklist", `{"host": "bad.example"}`).Has(t, 201)
			post(t, s, `{"url": "https://www.bad.example/"}`).Has(t, 422)
			s.Call(t, "PATCH "+home.Path()+"/quotas", `{"links": 3}`).Has(t, 200)
			post(t, s, plain).Has(t, 201)
			post(t, s, plain).Refuses(t, 403, "quota_exceeded")
			s.Delete(t, made.Code)
			s.Call(t, "PATCH "+home.Path(), `{"handle": "renamed", "add_flags": ["banned"]}`).Has(t, 200)
			s.Restart()
			post(t, s, plain).Refuses(t, 403, "space_banned")

			s.Call(t, "DELETE "+home.Path(), "").Has(t, 204)
			for _, answer := range apitest.Together(4, func(int) apitest.Answer { return post(t, s, plain) })[201] {
				s.Visit(t, "/"+apitest.Decode[client.Link](t, answer, 201).Code).LeadsTo(t, site)
			}
			if links := s.List(t, "space=anonymous"); len(links) != 4 {
				t.Errorf("the new space has %d links; want 4", len(links))
			}
		})
	}, allowing(0))
}

func TestHoldingAndBanning(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", allowing(0), func(c *config.Settings) { c.Hold.Anonymous = true })
	decide := func(format string, values ...any) apitest.Answer {
		return s.Call(t, "POST /review/verdicts", fmt.Sprintf(format, values...))
	}
	made := apitest.Decode[client.Link](t, post(t, s, plain), 201)
	s.Visit(t, "/"+made.Code).Shows(t, 403, "waiting for review")
	submit(t, s, site).Shows(t, 200, "once it has been approved")
	ada := s.NewUser(t, "ada")
	ada.Register(t, `{"handle": "ada"}`)
	s.Visit(t, "/"+ada.Create(t, `{"url": %s, "space": "ada"}`, site).Code).LeadsTo(t, site)

	queue := apitest.All[client.ReviewItem](t, s, "/review/items?cause=held")
	if made.Status != client.LinkHeld || len(queue) != 2 || queue[0].Code != made.Code || queue[0].Creator != nil {
		t.Fatalf("the link is %s, and the queue %+v; want both links held, without a creator", made.Status, queue)
	}
	decide(`{"verdict": "ban_account", "link": %d}`, made.ID).Refuses(t, 422, "invalid_verdict", "without an account")
	decide(`{"verdict": "allow", "link": %d, "seen": %q}`, made.ID, queue[0].Digest).Has(t, 201)
	s.Visit(t, "/"+made.Code).LeadsTo(t, site)
	s.Visit(t, "/"+queue[1].Code).Has(t, 403)

	maker := apitest.All[apitest.Account](t, s, "/accounts")[1]
	ban := apitest.Decode[client.Verdict](t, decide(`{"verdict": "ban_account", "account": %d}`, maker.ID), 201)
	s.Visit(t, "/"+made.Code).Shows(t, 403, "has been disabled")
	post(t, s, plain).Refuses(t, 403, "account_banned")
	s.Call(t, fmt.Sprint("DELETE /review/verdicts/", ban.ID), "").Has(t, 200)
	post(t, s, plain).Has(t, 201)
}

func TestEachAddressHasALimit(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", allowing(3))
	const from = "X-Forwarded-For: 2001:db8:0:1::"
	if left := post(t, s, plain, from+"1").Header.Get("RateLimit-Remaining"); left != "2" {
		t.Errorf("RateLimit-Remaining is %q", left)
	}
	submit(t, s, site, from+"2").Has(t, 200)
	submit(t, s, "tel:1", from+"3").Has(t, 422)
	for _, answer := range []apitest.Answer{post(t, s, plain, from+"4"), submit(t, s, site, from+"5")} {
		if answer.Status != 429 || answer.Header.Get("Retry-After") == "" {
			t.Errorf("%v; want 429 with Retry-After", answer)
		}
	}
	post(t, s, plain, "X-Forwarded-For: 2001:db8:0:2::1").Has(t, 201)
	s.Call(t, "POST /links", plain, from+"1").Has(t, 201)
}
