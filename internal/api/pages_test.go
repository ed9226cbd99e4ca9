package api_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestEveryListPages(t *testing.T) {
	t.Parallel()
	runDescribed(t, func(t *testing.T, s *apitest.Server) {
		ada, scoped := s.NewUser(t, "ada"), s.WithKey(t, `{"sequences": ["z*", "A"], "namespaces": ["z*", "A"]}`)
		team := ada.Register(t, `{"handle": "team"}`)
		for i, name := range []string{"A", "a", "a.b", "a-b", "z", "z_"} {
			s.Call(t, "POST /sequences", apitest.JSON(`{"name": %s}`, name)).Has(t, 201)
			s.Call(t, "POST /namespaces", apitest.JSON(`{"name": %s}`, name)).Has(t, 201)
			s.Call(t, "POST /accounts/10000/identities", apitest.JSON(`{"provider": %s, "subject": %s}`, lookAlikes[i%3], lookAlikes[7-i]+`\u0000`)).Has(t, 201)
			s.SetMember(t, team, apitest.Made[apitest.Account](t, s, "/accounts", `{}`).ID, []string{"owner", "viewer"}[i%2])
			s.SetMember(t, ada.Register(t, `{"handle": "h%d", "type": "t%d"}`, i, i%2), 10000, "viewer")
			shared := ada.MakeKey(t, `{"space": "team"}`)
			ada.Call(t, "POST /invitations", `{"space": "team"}`).Has(t, 201)
			s.Visit(t, "/"+s.Create(t, `{"url": %s, "tags": [%s]}`, site, name).Code)
			s.Call(t, "POST /domains", fmt.Sprintf(`{"host": "h%d.example"}`, i)).Has(t, 201)
			s.Call(t, "POST /blocklist", fmt.Sprintf(`{"host": "bad%d.example"}`, i)).Has(t, 201)
			s.Call(t, "POST /review/verdicts", fmt.Sprintf(`{"verdict": "warn", "link": %d}`, i+1)).Has(t, 201)
			s.Call(t, "POST /yourls-tokens", fmt.Sprintf(`{"token": "012345678%d", "key_id": %d}`, i, shared.ID)).Has(t, 201)
			s.Visit(t, "/missing-"+name).Has(t, 404)
		}
		for range 3 {
			s.Call(t, "POST /webhooks", `{"url": "https://example.com/hooks", "events": ["space.banned"], "paused": true}`).Has(t, 201)
			s.Call(t, "POST /shares", `{}`).Has(t, 201)
			s.Call(t, "POST /webhooks/1/deliveries", "").Has(t, 201)
		}
		edited := "/links/" + s.List(t, "")[0].Code
		for i := range 3 {
			runJob(t, s, fmt.Sprintf(`{"filter": {"status": "all"}, "edit": {"title": "%d"}}`, i))
		}
		s.AwaitClicks(t)
		doc := readDocument(t, s)
		// The rows of statistics are no items. TestStatisticsAgreeWithANaiveCount pages them.
		paged := map[*operation]bool{doc.find("GET /stats"): true}
		// These are empty without regions. TestConflicts pages the first.
		paged[doc.find("GET /conflicts")], paged[doc.find("GET /regions/parked")] = true, true
		for _, c := range []struct {
			as    *apitest.Server
			list  string
			count int
		}{
			{s, "/jobs?", 3}, {s, edited + "/history?", 4}, {s, "/domains?", 7}, {s, "/misses?", 6}, {s, "/clicks?", 6},
			{s, "/blocklist?", 6}, {s, "/webhooks?", 3}, {s, "/webhooks/1/deliveries?", 3}, {s, "/audit?kind=webhook.created&", 3},
			{s, "/review/items?status=all&", 6}, {s, "/review/verdicts?", 6}, {s, "/tags?", 6}, {s, "/shares?", 3},
			{s, "/sequences?", 6}, {scoped, "/sequences?", 3}, {s, "/namespaces?", 6}, {scoped, "/namespaces?", 3},
			{s, "/accounts?", 8}, {s, "/accounts?username=ada&", 1}, {s, "/accounts/10000/identities?", 6}, {s, "/links?", 6},
			{s, "/keys?", 9}, {ada.Server, "/keys?", 7}, {s, "/keys?space=team&", 6}, {s, team.Path() + "/members?", 7},
			{s, "/spaces?", 8}, {s, "/spaces?type=t1&", 3}, {s, "/spaces?username=ada&type=t0&", 3}, {s, "/spaces?handle=team&", 1},
			{s, "/yourls-tokens?", 6}, {s, "/invitations?", 6}, {ada.Server, "/invitations?space=team&", 6},
			{ada.Server, "/spaces?", 7}, {ada.Server, "/spaces?account=10000&", 6},
		} {
			paged[doc.find("GET "+c.list)] = true
			whole := apitest.Read[apitest.Page[json.RawMessage]](t, c.as, fmt.Sprint(c.list, "limit=", c.count))
			equal(t, c.list+" on a page that just fits", fmt.Sprint(len(whole.Items), whole.NextCursor), fmt.Sprint(c.count, nil))
			for _, limit := range []int{1, 2, 1000} {
				equal(t, c.list+" in pages", apitest.All[json.RawMessage](t, c.as, fmt.Sprint(c.list, "limit=", limit)), whole.Items)
			}
			c.as.Call(t, "GET "+c.list+"limit=1001", "").Refuses(t, 422, "invalid_parameter", "limit")
			for _, forged := range []string{`[]`, `"\u0000"`, `{"provider":"\u0000"}`, "\"\xff\"", `1e99`} {
				c.as.Call(t, "GET "+c.list+"cursor="+base64.RawURLEncoding.EncodeToString([]byte(forged)), "").Refuses(t, 422, "invalid_cursor")
			}
		}
		for _, op := range doc.operations {
			if !paged[op] && slices.ContainsFunc(op.Parameters, func(p parameter) bool { return p.Name == "cursor" }) {
				t.Errorf("%s takes a cursor, and is not in this test", op.path)
			}
		}
		equal(t, "after the largest ID", listed(t, ada.Server, "cursor="+base64.RawURLEncoding.EncodeToString([]byte("9223372036854775807"))), "")
	})
}

// Memory lists 10,000 of an account's spaces, so one more takes another path.
func TestAnAccountWithManySpaces(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		const callers, each = 100, 100
		many, few := s.NewUser(t, "many"), s.NewUser(t, "few")
		answers := apitest.Together(callers, func(caller int) (last apitest.Answer) {
			for i := range each {
				last = many.Call(t, "POST /spaces", fmt.Sprintf(`{"handle": "s%d"}`, caller*each+i))
			}
			return last
		})
		equal(t, "statuses", statusesOf(answers), map[int]int{201: callers})
		const lookUp, all = "POST /bulk/spaces/lookup", `{"usernames": ["many"]}`
		equal(t, "a full batch", len(apitest.Decode[apitest.Page[[]struct{}]](t, s.Call(t, lookUp, all), 200).Items[0]), callers*each)

		few.Register(t, `{"handle": "private"}`)
		few.SetMember(t, few.Register(t, `{"handle": "shared", "type": "team"}`), many.ID, "viewer")
		s.Call(t, lookUp, all).Refuses(t, 413, "too_many_spaces", "10000")
		equal(t, "in pages", len(apitest.All[struct{}](t, many.Server, "/spaces?username=many&limit=1000")), callers*each+1)
		equal(t, "of a type", listed(t, s, "username=many&type=team"), "shared")
		equal(t, "for a member of one", listed(t, few.Server, "username=many"), "shared")
		equal(t, "for a space's key", listed(t, few.WithKey(t, `{"space": "shared"}`), "username=many"), "shared")
		equal(t, "the other way round", listed(t, many.Server, "username=few"), "shared")
	})
}
