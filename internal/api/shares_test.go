package api_test

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

type holder struct {
	client.Share
	s *apitest.Server
}

func newHolder(t *testing.T, maker *apitest.Server, format string, values ...any) holder {
	t.Helper()
	return holder{apitest.Made[client.Share](t, maker, "/shares", format, values...), maker}
}

func (h holder) token() string { return path.Base(h.URL) }

func (h holder) get(t *testing.T, target string) apitest.Answer {
	t.Helper()
	return h.s.Send(t, http.MethodGet, "/-/shared/"+target, nil, "Authorization: Bearer "+h.token())
}

func (h holder) clicks(t *testing.T, query string) int64 {
	t.Helper()
	return apitest.Decode[client.Report](t, h.get(t, "stats?"+query), 200).Clicks
}

func TestAShareShowsOnlyItsScope(t *testing.T) {
	t.Parallel()
	runDescribed(t, func(t *testing.T, s *apitest.Server) {
		s.Register(t, `{"handle": "other"}`)
		poster := s.Create(t, `{"url": "example.com/secret-url", "code": "poster", "tags": ["print"], "external_id": "secret-id"}`)
		ticket := s.Create(t, `{"url": "example.com", "code": "secret-ticket", "tags": ["print"], "max_clicks": 9}`)
		mail := s.Create(t, `{"url": "example.com", "code": "mail"}`)
		foreign := s.Create(t, `{"url": "example.com", "code": "foreign", "space": "other", "tags": ["print"]}`)
		s.Create(t, `{"url": "example.com", "code": "secret-private"}`)
		s.Create(t, `{"url": "example.com", "code": "secret-deleted"}`)
		for code := range strings.FieldsSeq("poster poster secret-ticket mail foreign secret-private secret-deleted") {
			s.Visit(t, "/"+code)
		}
		s.AwaitClicks(t)
		s.Edit(t, "secret-private", `{"private": true}`)
		s.Delete(t, "secret-deleted")
		whole, tagged, single := newHolder(t, s, `{}`), newHolder(t, s, `{"tag": " print "}`), newHolder(t, s, `{"link_id": %d}`, ticket.ID)
		only := func(l apitest.Link) string { return fmt.Sprint("link_id=", l.ID) }

		equal(t, "clicks", []int64{whole.clicks(t, ""), tagged.clicks(t, ""), single.clicks(t, "link_id=&tag=")}, []int64{6, 3, 1})
		equal(t, "narrowed", []int64{whole.clicks(t, only(mail)), tagged.clicks(t, only(poster)), whole.clicks(t, "device=tablet")}, []int64{1, 2, 0})
		equal(t, "a link without the tag", tagged.clicks(t, only(mail)), 0)
		whole.get(t, "stats?"+only(foreign)).Refuses(t, 404, "link_not_found")
		single.get(t, "stats?"+only(poster)).Refuses(t, 403, "forbidden", "link_id")
		for query := range strings.FieldsSeq("space=other code=poster link=absent external_id=secret-id tag=web cursor=e30") {
			whole.get(t, "stats?"+query).Refuses(t, 403, "forbidden")
			tagged.get(t, "stats?"+query).Refuses(t, 403, "forbidden")
		}
		for query := range strings.FieldsSeq("from=2026-01-01T10:00:01Z to=2026-01-01T10:07:00Z from=2026-01-01T10:00:00Z&compare=previous bots=only os=a&os=b") {
			whole.get(t, "stats?"+query).Has(t, 422)
		}

		byLink := "stats?group_by=link&compare=previous&from=2020-01-01&to=" + time.Now().AddDate(0, 0, 2).Format(time.DateOnly)
		rows := apitest.Decode[client.Report](t, whole.get(t, byLink), 200).Rows
		equal(t, "rows, and their codes", fmt.Sprint(len(rows), strings.Fields(strings.Join(column(rows, func(r client.Row) string { return r.Key }), " "))), "5 [poster mail]")
		for _, answer := range []apitest.Answer{whole.get(t, byLink), single.get(t, byLink), single.get(t, "cover")} {
			if answer.Has(t, 200); strings.Contains(answer.Body, "secret") {
				t.Errorf("a holder learnt too much: %v", answer)
			}
		}

		whole.get(t, "clicks").Has(t, 404)
		s.As(whole.token()).Call(t, "GET /stats", "").Refuses(t, 401, "invalid_key")
		s.Send(t, http.MethodGet, "/-/shared/stats", nil, "Authorization: Bearer "+s.Key).Refuses(t, 404, "share_not_found")
		for body := range strings.SplitSeq(fmt.Sprintf(`{"tag": " "};{"tag": ""};{"tag": "a", "link_id": %d};{"expires_at": "2020-01-01T00:00:00Z"};{"name": "a\nb"}`, mail.ID), ";") {
			s.Call(t, "POST /shares", body).Has(t, 422)
		}
		for _, id := range []int64{0, foreign.ID} {
			s.Call(t, "POST /shares", fmt.Sprintf(`{"link_id": %d}`, id)).Refuses(t, 404, "link_not_found")
		}
		equal(t, "URLs in the list", column(apitest.All[client.Share](t, s, "/shares?"), func(s client.Share) string { return s.URL }), []string{"", "", ""})
		inNoFile(t, s.Data, whole.token())
	})
}

func TestAShareEnds(t *testing.T) {
	t.Parallel()
	runDescribed(t, func(t *testing.T, s *apitest.Server) {
		ada, bob := s.NewUser(t, "ada"), s.NewUser(t, "bob")
		team := ada.Register(t, `{"handle": "team"}`)
		ada.SetMember(t, team, bob.ID, "editor")
		const body = `{"space": "team"}`
		bobs, admins, leaked := newHolder(t, bob.Server, body), newHolder(t, s, body), newHolder(t, ada.Server, body)
		works := func(h holder, want bool) {
			t.Helper()
			for _, target := range []string{"cover", "stats"} {
				if answer := h.get(t, target); want {
					answer.Has(t, 200)
				} else {
					answer.Refuses(t, 404, "share_not_found")
				}
			}
		}
		statuses := func() string {
			return fmt.Sprint(column(apitest.All[client.Share](t, ada.Server, "/shares?space=team&"), func(s client.Share) client.ShareStatus { return s.Status }))
		}

		ada.Call(t, "PATCH "+team.Path(), `{"name": "Team"}`).Has(t, 200)
		s.Call(t, "PATCH "+team.Path(), `{"flags": ["banned"]}`).Has(t, 200)
		works(admins, false)
		works(bobs, false)
		bob.Call(t, "POST /shares", body).Refuses(t, 403, "space_banned")
		bob.Call(t, fmt.Sprint("DELETE /shares/", leaked.ID), "").Has(t, 204)
		s.Call(t, "PATCH "+team.Path(), `{"flags": []}`).Has(t, 200)
		works(leaked, false)
		works(bobs, true)
		equal(t, "audited", column(apitest.All[client.AuditEntry](t, ada.Server, "/audit?space=team&kind=share.*&"), func(e client.AuditEntry) string { return e.Kind }),
			[]string{"share.revoked", "share.created", "share.created", "share.created"})

		ada.SetMember(t, team, bob.ID, "viewer")
		works(bobs, false)
		ada.SetMember(t, team, bob.ID, "editor")
		works(bobs, true)
		s.Call(t, "POST /review/verdicts", fmt.Sprintf(`{"verdict": "ban_account", "account": %d}`, bob.ID)).Has(t, 201)
		works(bobs, false)

		mortal := ada.WithKey(t, `{"space": "team", "expires_at": "9000-01-01T00:00:00Z"}`)
		mortal.Call(t, "POST /shares", `{"expires_at": null}`).Has(t, 422)
		equal(t, "the year in which it ends with its key", newHolder(t, mortal, `{}`).ExpiresAt.Year(), 9000)
		brief := newHolder(t, ada.Server, `{"space": "team", "expires_at": %q}`, time.Now().Add(2*time.Second).Format(time.RFC3339Nano))
		awaitCondition(t, "the expiry", func() bool { return statuses() == "[suspended active active expired]" })
		works(brief, false)

		works(admins, true)
		ada.Call(t, "DELETE "+team.Path(), "").Has(t, 204)
		works(admins, false)
	})
}

func TestHoldersAreRateLimited(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		h := newHolder(t, s, `{}`)
		for range 300 {
			h.get(t, "cover").Has(t, 200)
		}
		h.get(t, "stats").Refuses(t, 429, "rate_limited", "300")
		s.Call(t, "GET /stats", "").Has(t, 200)
	})
}
