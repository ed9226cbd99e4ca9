package api_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestAudit(t *testing.T) {
	t.Parallel()
	runDescribed(t, func(t *testing.T, s *apitest.Server) {
		ada := s.NewUser(t, "lovelace")
		team := ada.Register(t, `{"handle": "team"}`)
		s.Register(t, `{"handle": "babbage@example.com", "handle_type": "email"}`)
		s.Call(t, "PUT /identities", `{"provider": "p", "subject": "a-subject"}`).Has(t, 201)
		key := ada.MakeKey(t, `{"space": "team"}`)
		made := ada.Create(t, `{"url": %s, "code": "-formula", "space": "team"}`, site)
		s.Edit(t, "-formula", `{"title": "Edited"}`)
		ada.Call(t, "POST /links", `{"url": "example.com", "code": "-formula", "space": "team"}`).Has(t, 409)
		s.Bulk(t, slices.Repeat([]string{anyLink}, 300)...)
		// More rows than one read takes.
		for range 130 {
			s.Create(t, anyLink)
		}

		read := func(as *apitest.Server, query string) []client.AuditEntry {
			return apitest.All[client.AuditEntry](t, as, "/audit?"+query)
		}
		kinds := func(as *apitest.Server, query string) string {
			return strings.Join(column(read(as, query), func(e client.AuditEntry) string { return e.Kind }), " ")
		}
		edit := read(ada.Server, "space=team")[0]
		equal(t, "the edit", fmt.Sprintln(*edit.Actor, *edit.Subject, *edit.Space, edit.Name, edit.Fields),
			fmt.Sprintln(10000, made.ID, team.ID, "-formula [title]"))
		at := edit.At.Format(time.RFC3339Nano)
		for query, want := range map[string]string{
			"limit=1":                    "link.edited link.created key.created space.created",
			"kind=link.*":                "link.edited link.created",
			fmt.Sprint("actor=", ada.ID): "link.created key.created space.created",
			"actor=0":                    "",
			"from=" + at:                 "link.edited",
			"to=" + at:                   "link.created key.created space.created",
			fmt.Sprint("kind=key.*&subject=", key.ID):   "key.created",
			fmt.Sprint("kind=key.*&subject=", key.ID+1): "",
		} {
			equal(t, query, kinds(ada.Server, "space=team&"+query), want)
		}
		s.Call(t, "GET /audit?kind=link", "").Refuses(t, 422, "invalid_kind")
		s.Call(t, "GET /audit?from=yesterday", "").Refuses(t, 422, "invalid_from")

		whole := read(s, "limit=1000")
		equal(t, "in pages", read(s, "limit=97"), whole)
		equal(t, "a space's, in pages", len(read(s, "space=main&kind=link.created&limit=97")), 430)
		ids := column(whole, func(e client.AuditEntry) string { return e.ID })
		equal(t, "distinct IDs", len(slices.Compact(slices.Sorted(slices.Values(ids)))), len(whole))

		lines := s.Call(t, "GET /audit/export?format=jsonl", "").Body
		var exported []client.AuditEntry
		if err := json.Unmarshal([]byte("["+strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",")+"]"), &exported); err != nil {
			t.Fatal(err)
		}
		equal(t, "JSON Lines", exported, whole)
		for _, private := range []string{"lovelace", "babbage", "a-subject", apikey.Hash(s.Key)} {
			if strings.Contains(lines, private) {
				t.Errorf("the log holds %q", private)
			}
		}
		rows, err := csv.NewReader(strings.NewReader(ada.Call(t, "GET /audit/export?space=team", "").Body)).ReadAll()
		if err != nil || len(rows) != 5 || rows[1][5] != "'-formula" {
			t.Errorf("the CSV is %q, with %v", rows, err)
		}

		s.RemoveMember(t, team, ada.ID)
		equal(t, "of a reclaimed space", kinds(s, fmt.Sprint("kind=space.*&space=", team.ID)), "space.reclaimed space.created")
	})
}
