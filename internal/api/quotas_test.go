package api_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

// withinOneDay keeps a test of daily quotas clear of midnight.
func withinOneDay() {
	if left := time.Until((quota.DayOf(time.Now()) + 1).Start()); left < time.Minute {
		time.Sleep(left)
	}
}

// usage spells out used/limit for links, links_per_day, api_calls_per_day and domains.
func usage(t *testing.T, s *apitest.Server, holder string) (text string) {
	t.Helper()
	show := func(n *int64) string {
		if n == nil {
			return "-"
		}
		return fmt.Sprint(*n)
	}
	q := apitest.Read[client.Quotas](t, s, holder+"/quotas")
	for _, one := range []client.Quota{q.Links, q.LinksPerDay, q.APICallsPerDay, q.Domains} {
		text += " " + show(one.Used) + "/" + show(one.Limit)
	}
	return text[1:]
}

func waitsUpTo(t *testing.T, a apitest.Answer, seconds int) {
	t.Helper()
	if wait, _ := strconv.Atoi(a.Header.Get("Retry-After")); a.Status != 429 || wait < 1 || wait > seconds {
		t.Errorf("%v with Retry-After %d; want 429 and 1 to %d", a, wait, seconds)
	}
}

// team is a member with a space of the same name, and a key for that space.
type team struct {
	apitest.User
	inSpace        *apitest.Server
	space, account string
}

func newTeam(t *testing.T, s *apitest.Server, name string) team {
	user := s.NewUser(t, name)
	space := user.Register(t, `{"handle": %q}`, name)
	return team{user, user.WithKey(t, `{"space": %d, "role": "owner"}`, space.ID), space.Path(), fmt.Sprint("/accounts/", user.ID)}
}

func TestQuotas(t *testing.T) {
	t.Parallel()
	withinOneDay()
	const plain = `{"url": "https://example.com/"}`
	runDescribed(t, func(t *testing.T, s *apitest.Server) {
		set := func(t *testing.T, holder, body string) {
			t.Helper()
			s.Call(t, "PATCH "+holder+"/quotas", body).Has(t, 200)
		}
		t.Run("links in total", func(t *testing.T) {
			a := newTeam(t, s, "total")
			a.inSpace.Bulk(t, coded("t1"), coded("t2"), coded("t3"))
			a.inSpace.Delete(t, "t3")
			equal(t, "before any quota", usage(t, a.inSpace, a.space), "2/- 3/- -/- 0/-")
			equal(t, "of the account, before any quota", usage(t, a.Server, a.account), "2/- 3/- -/- 0/-")
			set(t, a.space, `{"links": 4}`)
			equal(t, "earlier links count", usage(t, a.inSpace, a.space), "2/4 3/- -/- 0/-")

			for range 2 {
				a.inSpace.Call(t, "POST /links", coded("t4"), "Idempotency-Key: once").Has(t, 201)
			}
			const reused = `{"url": "https://example.com/t1", "reuse": true}`
			var codes []string
			for _, item := range a.inSpace.Bulk(t, coded("t1"), `{"url": ""}`, coded("t5"), coded("t6"), reused) {
				if codes = append(codes, ""); item.Error != nil {
					codes[len(codes)-1] = item.Error.Code
				}
			}
			equal(t, "refusals", codes, []string{"code_taken", "url_empty", "", "quota_exceeded", ""})
			a.inSpace.Call(t, "POST /links", plain).Refuses(t, 403, "quota_exceeded", "space", "links", "4")
			a.inSpace.Call(t, "POST /links", coded("t4"), "Idempotency-Key: once").Has(t, 201)
			a.inSpace.Edit(t, "t1", `{"title": "edits are free"}`)
			s.Create(t, coded("t6"))

			a.inSpace.Call(t, "POST /links/t3/restore", "{}").Refuses(t, 403, "quota_exceeded", "links")
			a.inSpace.Delete(t, "t2")
			a.inSpace.Call(t, "POST /links/t3/restore", "{}").Has(t, 200)
			equal(t, "at the limit", usage(t, a.inSpace, a.space), "4/4 5/- -/- 0/-")
			runJob(t, a.inSpace, `{"filter": {"q": "example"}, "delete": true}`)
			equal(t, "after a job", usage(t, a.inSpace, a.space), "0/4 5/- -/- 0/-")
			equal(t, "of the account", usage(t, a.Server, a.account), "0/- 5/- -/- 0/-")
		})
		t.Run("links per day, in all of an account's spaces", func(t *testing.T) {
			a := newTeam(t, s, "daily")
			a.Register(t, `{"handle": "daily-too"}`)
			a.inSpace.Create(t, coded("d1"))
			set(t, a.account, `{"links_per_day": 6}`)
			answers := apitest.Together(20, func(i int) apitest.Answer {
				return a.Call(t, "POST /links", apitest.JSON(`{"url": %s, "space": %s}`, site, []string{"daily", "daily-too"}[i%2]))
			})
			equal(t, "statuses", statusesOf(answers), map[int]int{201: 5, 429: 15})
			a.inSpace.Delete(t, "d1")
			refused := a.inSpace.Call(t, "POST /links", plain)
			refused.Refuses(t, 429, "quota_exceeded", "account", "links_per_day", "6")
			waitsUpTo(t, refused, 24*60*60)
			a.inSpace.Call(t, "POST /links/d1/restore", "{}").Has(t, 200)
			set(t, a.account, `{"links_per_day": 0}`)
			a.inSpace.Call(t, "POST /links", plain).Refuses(t, 403, "quota_exceeded", "links_per_day")
		})
		t.Run("domains", func(t *testing.T) {
			a := newTeam(t, s, "hosts")
			a.Register(t, `{"handle": "hosts-too"}`)
			claimHost(t, a.inSpace, "first.example")
			set(t, a.space, `{"domains": 3}`)
			set(t, a.account, `{"domains": 5}`)
			claim := func(space string) map[int]int {
				return statusesOf(apitest.Together(8, func(i int) apitest.Answer {
					return a.Call(t, "POST /domains", fmt.Sprintf(`{"host": "h%d.example", "space": %q}`, i, space))
				}))
			}
			equal(t, "in the space", claim("hosts"), map[int]int{201: 2, 403: 6})
			equal(t, "in another", claim("hosts-too"), map[int]int{201: 2, 403: 6})
			a.inSpace.Call(t, "POST /domains", `{"host": "more.example"}`).Refuses(t, 403, "quota_exceeded", "domains")
			a.inSpace.Call(t, "DELETE /domains/first.example", "").Has(t, 204)
			claimHost(t, a.inSpace, "more.example")
			equal(t, "usage", usage(t, a.Server, a.account), "0/- 0/- -/- 5/5")
		})
		t.Run("calls", func(t *testing.T) {
			a := newTeam(t, s, "calls")
			set(t, a.space, `{"api_calls_per_day": 70}`)
			set(t, a.account, `{"api_calls_per_day": 1000}`)
			a.inSpace.Call(t, "GET /spaces/@nobody", "").Has(t, 404)
			answers := apitest.Together(80, func(i int) apitest.Answer {
				return a.inSpace.Call(t, []string{"GET " + a.space, "GET /keys/current"}[i%2], "")
			})
			equal(t, "statuses", statusesOf(answers), map[int]int{200: 69, 429: 11})
			a.inSpace.Call(t, "GET "+a.space, "").Refuses(t, 429, "quota_exceeded", "space", "api_calls_per_day", "70")
			own := apitest.Read[client.OwnQuotas](t, a.inSpace, "/quotas")
			equal(t, "calls of the space", *own.Space.APICallsPerDay.Used, 70)
			equal(t, "the account, to a space key", own.Account, nil)
			equal(t, "refused calls cost the account nothing", usage(t, s, a.account), "0/- 0/- 70/1000 0/-")
			set(t, a.account, `{"api_calls_per_day": 70}`)
			a.Call(t, "GET /keys/current", "").Refuses(t, 429, "quota_exceeded", "account")
			set(t, a.account, `{"api_calls_per_day": 1000}`)
			a.Call(t, "GET /keys/current", "").Has(t, 200)
		})
		t.Run("bad input", func(t *testing.T) {
			for _, body := range []string{`{"links": -2}`, `{"links": 1.5}`, `{"links": "9"}`, `{"links": 9007199254740992, "domains": 1}`} {
				s.Call(t, "PATCH /spaces/@total/quotas", body).Refuses(t, 422, "invalid_links")
			}
			s.Call(t, "PATCH /spaces/999/quotas", `{"links": 1}`).Refuses(t, 404, "space_not_found")
			s.Call(t, "PATCH /accounts/0/quotas", `{"links": 1}`).Has(t, 404)
			equal(t, "usage", usage(t, s, "/spaces/@total"), "0/4 5/- -/- 0/-")
		})
		t.Run("defaults, after a restart", func(t *testing.T) {
			s.Restart(func(s *config.Settings) {
				s.SpaceQuotas, s.AccountQuotas = quota.Limits{quota.Links: 2}, quota.Limits{quota.Domains: 9}
			})
			equal(t, "an override", usage(t, s, "/spaces/@total"), "0/4 5/- -/- 0/-")
			set(t, "/spaces/@total", `{"links": null}`)
			equal(t, "the default", usage(t, s, "/spaces/@total"), "0/2 5/- -/- 0/-")
			equal(t, "the first administrator", usage(t, s, "/accounts/10000"), "1/- 1/- -/- 0/-")
			caller := apitest.All[apitest.Account](t, s, "/accounts?username=calls")[0]
			equal(t, "leased calls came back", usage(t, s, fmt.Sprint("/accounts/", caller.ID)), "0/- 0/- 71/1000 0/9")
			s.Create(t, plain)
			s.Call(t, "POST /links", plain).Refuses(t, 403, "quota_exceeded")
			set(t, "/spaces/@main", `{"links": -1}`)
			s.Create(t, plain)
		})
	})
}
