package api_test

import (
	"fmt"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestHistory(t *testing.T) {
	t.Parallel()
	runDescribed(t, func(t *testing.T, s *apitest.Server) {
		history := func(code string) []client.Revision {
			return apitest.All[client.Revision](t, s, "/links/"+code+"/history?limit=40")
		}
		restore := func(code, body string, header ...string) client.Link {
			return apitest.Decode[client.Link](t, s.Call(t, "POST /links/"+code+"/restore", body, header...), 200)
		}
		smart(t, s, "old", `"title": "First", "tags": ["a"], "expires_at": null, "password": "p", "forward_path": true, "max_clicks": 5,
			"rules": [{"when": {"after": "2020-01-01T00:00:00+05:45", "query": {"b": [], "a": [""]}}, "url": "example.org"}]`)
		made, first := read(t, s, "old"), history("old")

		t.Run("every edit is a revision", func(t *testing.T) {
			s.Edit(t, "old", `{"url": %s, "code": "new", "tags": null, "password": null, "rules": null, "paused": true}`, other)
			s.Edit(t, "new", `{"title": "First"}`)
			all := history("old")
			equal(t, "the first revision", all[1:], first)
			equal(t, "changed", all[0].Changed, []string{"url", "tags", "paused", "password", "rules", "code"})
			equal(t, "the second", fmt.Sprint(all[0].Revision, *all[0].Actor == *first[0].Actor, " ", all[0].Link.URL), "2 true "+other)
		})
		t.Run("a restore brings back everything, once", func(t *testing.T) {
			got := restore("new", `{"revision": 1}`, "Idempotency-Key: back")
			made.Aliases, made.UpdatedAt = []string{"new"}, got.UpdatedAt
			equal(t, "the link", got, made)
			redirects(t, submit(t, s, "/new", "password=p"), 303, hidden)
			restore("old", `{"revision": 1}`)
			equal(t, "revisions", len(history("old")), 3)
			s.Edit(t, "old", `{"title": "Later"}`)
			equal(t, "after a repeat", restore("new", `{"revision": 1}`, "Idempotency-Key: back").Title, "Later")
			for _, body := range []string{`{"revision": 5}`, `{"revision": -1}`, `{}`} {
				s.Call(t, "POST /links/old/restore", body).Refuses(t, 422, "invalid_revision")
			}
		})
		t.Run("a deletion can be undone, but takes no code back", func(t *testing.T) {
			s.Delete(t, "old")
			equal(t, "deleted", history("old")[0].Deleted, true)
			s.Create(t, coded("old"))
			back := restore("new", `{}`)
			equal(t, "the link", fmt.Sprint(back.ID, " ", back.Code, back.Aliases, back.Title), fmt.Sprint(made.ID, " new[]Later"))
			equal(t, "the code of the first revision", restore("new", `{"revision": 1}`).Code, "new")
			equal(t, "tagged", codesOf(s.List(t, "tag=a")), "new")
			s.Visit(t, "/new").Has(t, 200)
			s.Visit(t, "/old").LeadsTo(t, site+"old")
		})
		t.Run("the first and the latest hundred stay", func(t *testing.T) {
			answers := apitest.Together(105, func(i int) apitest.Answer { return s.Call(t, "PATCH /links/old", fmt.Sprintf(`{"title": "%d"}`, i)) })
			equal(t, "statuses", statusesOf(answers), map[int]int{200: 105})
			all := history("old")
			equal(t, "revisions", []int64{int64(len(all)), all[0].Revision, all[99].Revision, all[100].Revision}, []int64{101, 106, 7, 1})
			equal(t, "the latest", all[0].Link.Title, s.Get(t, "old").Title)
		})
	})
}
