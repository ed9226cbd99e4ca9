package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestWebhooks(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		ada := s.NewUser(t, "ada")
		team := ada.Register(t, `{"handle": "team"}`)
		silent := newReceiver(t, s, 0, `"all_spaces": true, "events": ["link.*"]`)
		all := newReceiver(t, s, 200, `"all_spaces": true, "events": ["space.banned", "space.unbanned"]`)
		own := newReceiver(t, ada.Server, 204, `"space": "team", "events": ["link.*", "space.*"]`)

		t.Run("a space's events come signed and in order, past a receiver that hangs", func(t *testing.T) {
			s.Create(t, coded("elsewhere"))
			silent.next(t, "link.created")
			made := ada.Create(t, `{"url": %s, "code": "ours", "space": "team", "password": "open sesame"}`, site)
			ada.Edit(t, "ours", `{"title": "Ours"}`)
			created, edited := own.next(t, "link.created"), own.next(t, "link.edited")
			d := created.Data
			equal(t, "the event", fmt.Sprint(d.ID, d.Space, d.Actor, d.Link), fmt.Sprintf("%d %d %d {ours %s}", made.ID, team.ID, ada.ID, site))
			equal(t, "fields", edited.Data.Fields, []string{"title"})
			if body := string(created.body); strings.Contains(body, "sesame") || strings.Contains(body, "argon") {
				t.Errorf("the payload tells the password: %s", body)
			}
			equal(t, "the secret, later", apitest.Read[client.Webhook](t, s, own.path()).Secret, "")

			own.awaitAttempts(t, s, 1)
			ada.Call(t, "POST "+own.path()+"/deliveries/1/replay", "").Has(t, 201)
			again := own.next(t, "link.created")
			equal(t, "a replay", again.messageID()+string(again.body), created.messageID()+string(created.body))
			ada.Call(t, "POST "+own.path()+"/deliveries/99/replay", "").Refuses(t, 404, "delivery_not_found")
		})
		t.Run("a pause holds events back", func(t *testing.T) {
			own.awaitAttempts(t, s, 1)
			ada.Call(t, "PATCH "+own.path(), `{"paused": true}`).Has(t, 200)
			ada.Edit(t, "ours", `{"title": "Paused"}`)
			own.awaitAttempts(t, s, 0)
			equal(t, "calls", len(own.calls), 0)
			ada.Call(t, "PATCH "+own.path(), `{"paused": false}`).Has(t, 200)
			own.next(t, "link.edited")
		})
		t.Run("a banned space hears nothing", func(t *testing.T) {
			s.Call(t, "PATCH "+team.Path(), `{"flags": ["banned"]}`).Has(t, 200)
			equal(t, "the banned space", all.next(t, "space.banned").Data.ID, team.ID)
			ada.Call(t, "POST "+own.path()+"/deliveries", "").Refuses(t, 403, "space_banned")
			s.Call(t, "POST "+own.path()+"/deliveries", "").Has(t, 201)
			equal(t, "an administrator's test", own.awaitAttempts(t, s, 1).Status, client.DeliveryFailed)
			equal(t, "calls", len(own.calls), 0)
		})
		t.Run("a reclaimed space loses its webhooks", func(t *testing.T) {
			equal(t, "reclaimed", s.RemoveMember(t, team, ada.ID), true)
			awaitRead(t, s, "/webhooks", func(p client.Page[client.Webhook]) bool { return len(p.Items) == 2 })
			s.Call(t, "GET "+own.path(), "").Refuses(t, 404, "webhook_not_found")
			equal(t, "calls", len(own.calls), 0)
		})
		t.Run("a redirect is a failure, and 410 disables", func(t *testing.T) {
			moved, gone := newReceiver(t, s, 307, `"events": ["domain.*"]`), newReceiver(t, s, 410, `"events": ["domain.*"]`)
			s.Call(t, "POST /domains", `{"host": "new.example"}`).Has(t, 201)
			d := moved.awaitAttempts(t, s, 1)
			equal(t, "after a redirect", fmt.Sprint(d.Status, " ", d.Attempts[0].Status), "pending 307")
			s.Call(t, "DELETE "+moved.path(), "").Has(t, 204)
			awaitRead(t, s, gone.path(), func(w client.Webhook) bool { return w.Status == client.WebhookDisabled })
		})
	}, callingLoopback)
}

func TestWebhooksOutlastARestart(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		flaky, clicks := newReceiver(t, s, 500, `"events": ["link.created"]`), newReceiver(t, s, 200, `"events": ["click.*"]`)
		s.Create(t, coded("spring"))
		first := flaky.next(t, "link.created")
		flaky.awaitAttempts(t, s, 1)
		flaky.status.Store(200)
		for range 150 {
			s.Visit(t, "/spring")
		}
		s.Restart()
		s.Visit(t, "/spring")

		// The stop may have cut off a call, which is then repeated.
		sizes, total := map[string]int{}, 0
		for total < 151 {
			batch := clicks.next(t, "click.batch")
			total += len(batch.Data.Clicks) - sizes[batch.messageID()]
			sizes[batch.messageID()] = len(batch.Data.Clicks)
			equal(t, "a click", fmt.Sprint(batch.Data.Clicks[0], len(batch.Data.Clicks) <= 100), "{spring Chrome} true")
		}
		equal(t, "clicks", total, 151)
		equal(t, "the retry's webhook-id", flaky.next(t, "link.created").messageID(), first.messageID())
		equal(t, "the retry", flaky.awaitAttempts(t, s, 2).Status, client.DeliveryDelivered)

		s.Restart(func(s *config.Settings) { s.OutboundAllow = nil })
		s.Call(t, "POST "+flaky.path()+"/deliveries", "").Has(t, 201)
		if refusal := flaky.awaitAttempts(t, s, 1).Attempts[0].Error; !strings.Contains(refusal, "outbound-allow") || len(flaky.calls) > 0 {
			t.Errorf("without outbound-allow, the attempt says %q, and %d calls came", refusal, len(flaky.calls))
		}
	}, callingLoopback)
}

func TestTwoNodesSendAndAuditEachChangeOnce(t *testing.T) {
	t.Parallel()
	servers.EachShared(t, func(t *testing.T, database string) {
		const links = 40
		nodes := []*apitest.Server{apitest.Start(t, database, callingLoopback)}
		r := newReceiver(t, nodes[0], 200, `"events": ["link.created"]`)
		nodes = append(nodes, apitest.Start(t, database, callingLoopback))
		apitest.Together(links, func(i int) apitest.Answer { return nodes[i%2].Call(t, "POST /links", coded(fmt.Sprint("c", i))) })
		codes := map[string]bool{}
		for range links {
			codes[r.next(t, "link.created").Data.Link.Code] = true
		}
		awaitRead(t, nodes[1], r.path(), func(w client.Webhook) bool { return w.Pending == 0 })
		equal(t, "links, further calls, deliveries and entries", []int{
			len(codes), len(r.calls), len(apitest.All[client.Delivery](t, nodes[0], r.path()+"/deliveries?limit=7")),
			len(apitest.All[client.AuditEntry](t, nodes[1], "/audit?kind=link.created&limit=7")),
		}, []int{links, 0, links, links})
	})
}

func TestWebhookLimits(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		for body, field := range map[string]string{
			`{"events": ["link.*"]}`:                                    "url",
			`{"url": "ftp://example.com", "events": ["link.*"]}`:        "url",
			`{"url": "https://a:b@example.com", "events": ["link.*"]}`:  "url",
			`{"url": "https://example.com"}`:                            "events",
			`{"url": "https://example.com", "events": ["key.*"]}`:       "events",
			`{"url": "https://example.com", "events": ["blocklist.*"]}`: "events",
			`{"space": 1, "all_spaces": true, ` + pausedHook + `}`:      "space",
		} {
			s.Call(t, "POST /webhooks", strings.Replace(body, `{"url"`, `{"paused": true, "url"`, 1)).Refuses(t, 422, "invalid_"+field)
		}

		t.Run("the log keeps the last thousand", func(t *testing.T) {
			r := newReceiver(t, s, 200, `"events": ["link.created"]`)
			s.Bulk(t, slices.Repeat([]string{anyLink}, 1000)...)
			s.Create(t, anyLink)
			// The oldest is left while any is pending.
			awaitRead(t, s, r.path()+"/deliveries?limit=1000", func(p client.Page[client.Delivery]) bool {
				return len(p.Items) == 1000 && p.Items[0].ID == 1001 && p.NextCursor == ""
			})
			equal(t, "calls", len(r.calls), 1001)
			s.Call(t, "DELETE "+r.path(), "").Has(t, 204)
		})
		t.Run("a change to the blocklist says what it does", func(t *testing.T) {
			r := newReceiver(t, s, 200, `"events": ["blocklist.*"], "all_spaces": true`)
			s.Call(t, "POST /blocklist", `{"host": "ok.example", "action": "allow"}`).Has(t, 201)
			awaitRead(t, s, r.path()+"/deliveries?status=delivered", func(p client.Page[client.Delivery]) bool {
				return len(p.Items) == 1 && strings.Contains(string(p.Items[0].Payload), `"allow host ok.example"`)
			})
			s.Call(t, "DELETE "+r.path(), "").Has(t, 204)
		})
		t.Run("a space has ten", func(t *testing.T) {
			answers := apitest.Together(15, func(int) apitest.Answer { return s.Call(t, "POST /webhooks", "{"+pausedHook+"}") })
			equal(t, "statuses", statusesOf(answers), map[int]int{201: 10, 409: 5})
		})
	}, callingLoopback)
}
