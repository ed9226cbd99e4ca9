package api_test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/client/tcp"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/server/servertest"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/throttle"
)

// forwardedFor is only ever text in a header, which the server believes from loopback.
func forwardedFor(address string) string { return "X-Forwarded-For: " + address }

func TestRateLimits(t *testing.T) {
	t.Parallel()
	hourly := func(count int64) throttle.Rate { return throttle.Rate{Count: count, Per: time.Hour} }
	s := apitest.Start(t, "", servertest.WithRPC, func(s *config.Settings) {
		s.KeyRate, s.AddressRate, s.WrongKeyRate, s.MissRate = hourly(5), hourly(8), hourly(3), hourly(4)
		s.OpenSequences = []string{"open"}
	})
	s.Call(t, "POST /sequences", `{"name": "open"}`).Has(t, 201)
	s.Create(t, coded("there"))
	newKey := func() *apitest.Server { return s.WithKey(t, `{"space": "main"}`) }

	t.Run("by key, on every path once", func(t *testing.T) {
		key := newKey()
		for i, path := range []string{"/links", "/spaces/@main", "/spaces/999", "/spaces/@main?handle_type=url", "/quotas"} {
			header := key.Call(t, "GET "+path, "", forwardedFor(fmt.Sprint("192.0.2.", i))).Header
			equal(t, path, header.Get("RateLimit-Limit")+" "+header.Get("RateLimit-Remaining"), fmt.Sprint("5 ", 4-i))
		}
		for _, path := range []string{"/api/v1/links", "/api/v1/spaces/@main", "/api/segment/get/closed"} {
			answer := key.Send(t, http.MethodGet, path, nil, "Authorization: Bearer "+key.Secret())
			answer.Refuses(t, 429, "rate_limited", "key", "5 calls in 3600 s")
			waitsUpTo(t, answer, 3600)
			equal(t, "remaining", answer.Header.Get("RateLimit-Remaining"), "0")
			equal(t, "a reset is given", answer.Header.Get("RateLimit-Reset") != "", true)
		}
	})
	t.Run("by address, with IPv6 by its /64", func(t *testing.T) {
		keys := []*apitest.Server{newKey(), newKey(), newKey()}
		answers := apitest.Together(12, func(i int) apitest.Answer {
			return keys[i%3].Call(t, []string{"GET /links", "GET /spaces/@main"}[i%2], "", forwardedFor(fmt.Sprint("2001:db8::", i)))
		})
		equal(t, "statuses", statusesOf(answers), map[int]int{200: 8, 429: 4})
		s.Visit(t, "/api/segment/get/open", forwardedFor("2001:db8::ffff")).Refuses(t, 429, "rate_limited", "address")
		s.Visit(t, "/api/segment/get/open", forwardedFor("2001:db8:0:1::1")).Has(t, 200)
		s.Visit(t, "/there", forwardedFor("2001:db8::1")).Has(t, 302)
		for range 10 {
			s.Call(t, "GET /links", "", forwardedFor("2001:db8::1")).Has(t, 200)
		}
	})
	t.Run("over TCP", func(t *testing.T) {
		key := newKey()
		key.Call(t, "GET /links", "", forwardedFor("192.0.2.50")).Has(t, 200)
		c, err := tcp.Dial(t.Context(), s.RPCAddress, key.Secret(), tcp.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		for i := range 5 {
			_, err := c.NextID(t.Context(), "open")
			problem, _ := errors.AsType[*client.Problem](err)
			if limited := i == 4; problem == nil || (problem.Status == 429) != limited || (problem.RetryAfter > time.Minute) != limited {
				t.Errorf("call %d gave %+v", i, problem)
			}
		}
		equal(t, "a ping", c.Ping(t.Context()), nil)
	})
	t.Run("wrong keys", func(t *testing.T) {
		known, fresh, guesser := newKey(), newKey(), forwardedFor("198.51.100.1")
		known.Call(t, "GET /links", "", guesser).Has(t, 200)
		s.Create(t, `{"url": %s, "code": "private", "private": true}`, site)
		s.Visit(t, "/private", guesser, "Authorization: Bearer wrong").Has(t, 401)
		for range 2 {
			s.As("wrong").Call(t, "GET /spaces/1", "", guesser).Refuses(t, 401, "invalid_key")
		}
		waitsUpTo(t, s.Visit(t, "/private", guesser, "Authorization: Bearer wrong"), 3600)
		s.As("wrong").Call(t, "GET /links", "", guesser).Refuses(t, 429, "too_many_failures", "3 wrong keys")
		waitsUpTo(t, fresh.Call(t, "GET /spaces/1", "", guesser), 3600)
		known.Call(t, "GET /links", "", guesser).Has(t, 200)
		s.Call(t, "GET /links", "", guesser).Has(t, 200)
		fresh.Call(t, "GET /links", "", forwardedFor("198.51.100.2")).Has(t, 200)
		for range 5 {
			s.As("wrong").Call(t, "GET /links", "").Has(t, 401)
		}
	})
	t.Run("guessed codes", func(t *testing.T) {
		for address, blocked := range map[string]bool{
			"203.0.113.1": true, "2001:db8:7::1": true,
			"127.0.0.1": false, "10.1.2.3": false, "fd00::1": false, "100.64.0.9": false, "104.16.0.1": false, "2606:4700::1": false,
		} {
			from := forwardedFor(address)
			for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodGet} {
				s.Visit(t, "/there", from).Has(t, 302)
				s.Visit(t, "/", from).Has(t, 302)
				if answer := s.Send(t, method, "/guess", nil, from); answer.Status != 404 && answer.Status != 405 {
					t.Errorf("from %s, %v", address, answer)
				}
			}
			for target, status := range map[string]int{"/there": 302, "/there+": 200, "/guess": 404} {
				if answer := s.Visit(t, target, from); blocked {
					waitsUpTo(t, answer, 600)
				} else {
					answer.Has(t, status)
				}
			}
			s.Visit(t, "/-/healthy", from).Has(t, 200)
		}
		s.Visit(t, "/there", forwardedFor("2001:db8:7::2")).Has(t, 429)
		s.Visit(t, "/there", forwardedFor("203.0.113.2")).Has(t, 302)
	})
}
