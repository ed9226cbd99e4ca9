package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/signin"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
	"github.com/jaunt/jaunt/internal/throttle"
)

const sharedLimit = 6

func limited(s *config.Settings) {
	rate := throttle.Rate{Count: sharedLimit, Per: time.Hour}
	s.KeyRate, s.WrongKeyRate, s.MissRate, s.AnonymousRate = rate, rate, rate, rate
	s.AllowAnonymous, s.TrustedProxies = true, []string{"127.0.0.1"}
}

// wantAllowed asks until the first refusal.
func wantAllowed(t *testing.T, what string, want int, ask func(i int) apitest.Answer) {
	t.Helper()
	allowed := 0
	for allowed <= want && ask(allowed).Status != http.StatusTooManyRequests {
		allowed++
	}
	if allowed != want {
		t.Errorf("%s: %d were allowed, want %d", what, allowed, want)
	}
}

func (p pair) limitsAreShared(t *testing.T) {
	const form = "Content-Type: application/x-www-form-urlencoded"
	key := p.a.WithKey(t, `{"name": "paced"}`).Secret()
	answers := apitest.Together(40, func(i int) apitest.Answer { return p.node(i).As(key).Call(t, "GET /links", "") })
	if len(answers[http.StatusOK]) != sharedLimit || len(answers[http.StatusTooManyRequests]) != 40-sharedLimit {
		t.Errorf("%d calls with one key were allowed", len(answers[http.StatusOK]))
	}

	link := p.a.Create(t, `{"url": "https://example.com/", "password": "secret-word"}`)
	wantAllowed(t, "anonymous links", sharedLimit, func(i int) apitest.Answer {
		return p.node(i).Send(t, http.MethodPost, "/api/v1/links", strings.NewReader(`{"url": "https://example.com/"}`),
			"Content-Type: application/json", "X-Forwarded-For: 203.0.113.1")
	})
	guess := func(node int, password, from string) apitest.Answer {
		return p.node(node).Send(t, http.MethodPost, "/"+link.Code, strings.NewReader("password="+password), form, "X-Forwarded-For: "+from)
	}
	wantAllowed(t, "wrong link passwords", 5, func(i int) apitest.Answer { return guess(i, "secret-guess", "203.0.113.2") })
	guess(1, "secret-word", "203.0.113.3").Has(t, http.StatusSeeOther)

	// Each node sees fewer failures than the limit, and the one that saw the first must hear of the block unasked.
	plain := p.a.Create(t, `{"url": "https://example.com/plain"}`)
	for i := range sharedLimit {
		node := p.node(min(i, 1))
		node.Visit(t, "/secret-code", "X-Forwarded-For: 203.0.113.4").Has(t, http.StatusNotFound)
		node.As("secret-key").Call(t, "GET /links", "", "X-Forwarded-For: 203.0.113.5").Has(t, http.StatusUnauthorized)
	}
	p.b.As("secret-key").Call(t, "GET /links", "", "X-Forwarded-For: 203.0.113.5").Has(t, http.StatusTooManyRequests)
	for node := range 2 {
		awaitStatus(t, http.StatusTooManyRequests, func() apitest.Answer {
			return p.node(node).Send(t, http.MethodHead, "/"+plain.Code, nil, "X-Forwarded-For: 203.0.113.4")
		})
		p.node(node).Visit(t, "/"+plain.Code, "X-Forwarded-For: 203.0.113.6").LeadsTo(t, plain.URL)
	}
}

func TestRedisSharesTheLimitsOfFormsAndAddresses(t *testing.T) {
	t.Parallel()
	const limit = 2
	server, database := servers.OwnRedis(t), servers.PostgresDatabase(t)
	adjust := func(s *config.Settings) {
		rate := throttle.Rate{Count: limit, Per: time.Hour}
		s.AddressRate, s.ReportRate, s.SignUpRate, s.WrongPasswordRate = rate, rate, rate, rate
		s.Registration, s.TrustedProxies = signin.Open, []string{"127.0.0.1"}
	}
	p := pair{a: redisNode(t, database, server.URL+patiently, adjust), b: redisNode(t, database, server.URL+patiently, adjust)}
	link, key := p.a.Create(t, `{"url": "https://example.com/"}`), p.a.WithKey(t, `{"name": "paced"}`).Secret()
	submit := func(node int, path string, fields ...string) apitest.Answer {
		guest := p.node(node).Guest()
		guest.Header.Set("X-Forwarded-For", "203.0.113.1")
		return guest.Submit(t, path, fields...).Answer
	}
	wantAllowed(t, "calls", limit, func(i int) apitest.Answer {
		return p.node(i).As(key).Call(t, "GET /links", "", "X-Forwarded-For: 203.0.113.2")
	})
	wantAllowed(t, "reports", limit, func(i int) apitest.Answer { return submit(i, "/-/report", "url", link.Code, "reason", "spam") })
	wantAllowed(t, "sign-ups", limit, func(i int) apitest.Answer {
		return submit(i, "/-/sign-up", "username", fmt.Sprint("newcomer", i), "password", apitest.Password)
	})
	// The third try goes to the node that saw the second, and so knows of the block at once.
	wantAllowed(t, "wrong passwords", limit, func(i int) apitest.Answer {
		return submit(min(i, 1), "/-/sign-in", "username", "admin", "password", "not the password")
	})
}
