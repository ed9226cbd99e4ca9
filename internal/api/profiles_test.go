package api_test

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

var pageAnchor = regexp.MustCompile(`<li><a href="[^"]*/([^"/]*)"[^>]*>([^<]*)</a>`)

// shownAt gives each link of a public page as its code and label.
func shownAt(t *testing.T, s *apitest.Server, path string) string {
	t.Helper()
	answer := s.Visit(t, path)
	answer.Has(t, 200)
	return strings.Join(column(pageAnchor.FindAllStringSubmatch(answer.Body, -1), func(found []string) string {
		return found[1] + "=" + html.UnescapeString(found[2])
	}), " ")
}

// publish puts links on a space's page, with their codes as labels.
func publish(t *testing.T, s *apitest.Server, handle string, codes ...string) {
	t.Helper()
	choices := column(codes, func(code string) string { return apitest.JSON(`{"code": %s, "label": %s}`, code, code) })
	s.Call(t, "PUT /spaces/@"+handle+"/page/links", apitest.BulkBody(choices...)).Has(t, 200)
	s.Call(t, "PATCH /spaces/@"+handle, `{"public": true}`).Has(t, 200)
}

func TestAPublicPageFollowsItsSpaceAndLinks(t *testing.T) {
	t.Parallel()
	runDescribed(t, func(t *testing.T, s *apitest.Server) {
		const setLinks, hostile = "PUT /spaces/1/page/links", `"><script>&`
		first := s.Create(t, `{"url": %s, "code": "a", "title": "internal note"}`, site+"destination")
		s.Create(t, coded("b"))
		s.Call(t, setLinks, fmt.Sprintf(`{"links": [{"code": "b", "label": %q}, {"id": %d}]}`, hostile, first.ID)).Has(t, 200)
		s.Call(t, "PATCH /spaces/1", apitest.JSON(`{"public": true, "name": %s, "description": %s}`, hostile, hostile)).Has(t, 200)
		equal(t, "links", shownAt(t, s, "/@main"), "b="+hostile+" a="+first.Domain+"/a")
		page := s.Visit(t, "/@main")
		for _, secret := range []string{"<script", "internal note", "destination"} {
			equal(t, "the page holds "+secret, strings.Contains(page.Body, secret), false)
		}
		equal(t, "clicks", s.Stats(t, "").Clicks, 0)

		s.Edit(t, "a", `{"code": "renamed"}`)
		s.Delete(t, "b")
		equal(t, "links", shownAt(t, s, "/@main"), "renamed="+first.Domain+"/renamed")

		stranger := newAuthor(t, s, "stranger").Create(t, coded("theirs"))
		for body, mention := range map[string]string{
			`{"code": "theirs"}`:                    `no link "theirs"`,
			`{"code": "b"}`:                         `no link "b"`,
			fmt.Sprintf(`{"id": %d}`, stranger.ID):  "no link with the ID",
			`{"code": "a"}, {"code": "renamed"}`:    "listed twice",
			`{"code": "a", "label": "two\nlines"}`:  "links.0.label",
			`{"code": "a", "id": 1}`:                "either an id",
			`null`:                                  "either an id",
			strings.Repeat(`{"id": 1},`, 50) + `{}`: "at most 50",
		} {
			s.Call(t, setLinks, apitest.BulkBody(body)).Shows(t, 422, strings.ReplaceAll(mention, `"`, `\"`))
		}
		s.Call(t, setLinks, `{}`).Shows(t, 422, "links is required")

		s.Call(t, "PUT /spaces/1/page/avatar", onePixel).Has(t, 200)
		s.Call(t, "PATCH /spaces/1", `{"add_flags": ["avatar_verified"]}`).Has(t, 200)
		s.Call(t, "PUT /spaces/1/page/avatar", onePixel).Has(t, 200)
		s.Call(t, "PUT /spaces/1/page/avatar", `{"image": "PHN2Zy8+"}`).Refuses(t, 422, "invalid_image")
		s.Restart()
		equal(t, "flags, with the same picture", apitest.Read[apitest.Space](t, s, "/spaces/1").Flags, []string{"avatar_verified"})
		avatar := s.Visit(t, "/@main/avatar")
		equal(t, "the avatar's type", avatar.Header.Get("Content-Type"), "image/jpeg")
		s.Visit(t, "/@main/avatar", "If-None-Match: "+avatar.Header.Get("ETag")).Has(t, 304)
		s.Visit(t, "/@main").Shows(t, 200, `property="og:image" content="`+s.URL+"/@main/avatar?v=")

		s.Call(t, "DELETE /spaces/1/page/avatar", "").Has(t, 204)
		s.Visit(t, "/@main/avatar").Has(t, 404)
		equal(t, "flags", len(apitest.Read[apitest.Space](t, s, "/spaces/1").Flags), 0)
		var edits []string
		for _, entry := range apitest.All[struct{ Fields []string }](t, s, "/audit?space=1") {
			if fields := strings.Join(entry.Fields, "+"); strings.Contains(fields, "avatar") || strings.Contains(fields, "page") {
				edits = append(edits, fields)
			}
		}
		equal(t, "audited edits", edits, []string{"avatar+flags", "avatar", "page_links"})
	})
}

func TestAPublicPageShowsOnlyLinksThatWork(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		codes := strings.Fields("plain archived guarded deleted banned blocked paused expired used_up scheduled warned private")
		links := map[string]apitest.Link{}
		for _, code := range codes {
			links[code] = s.Create(t, `{"url": %s, "code": %s}`, "https://"+strings.ReplaceAll(code, "_", "")+".example/", code)
		}
		newcomer := newAuthor(t, s, "newcomer")
		s.Call(t, fmt.Sprint("PUT /spaces/1/members/", newcomer.ID), `{"role": "editor"}`).Has(t, 200)
		held := newcomer.Create(t, `{"url": %s, "code": "held", "space": 1}`, site)
		publish(t, s, "main", append(codes, "held")...)
		equal(t, "links at first", len(strings.Fields(shownAt(t, s, "/@main"))), len(codes))

		for code, patch := range map[string]string{
			"archived": `{"archived": true}`, "guarded": `{"password": "open sesame"}`, "paused": `{"paused": true}`,
			"used_up": `{"max_clicks": 2}`, "private": `{"private": true}`,
			"scheduled": apitest.JSON(`{"starts_at": %s}`, time.Now().Add(time.Hour).Format(time.RFC3339)),
		} {
			s.Edit(t, code, patch)
		}
		s.Delete(t, "deleted")
		judge(t, s, links["banned"], "ban_link")
		judge(t, s, links["warned"], "warn")
		end := time.Now().Add(time.Second)
		s.Edit(t, "expired", `{"expires_at": %s}`, end.Format(time.RFC3339Nano))
		// The page is in memory while the last three stop working.
		shownAt(t, s, "/@main")
		for range 2 {
			s.Visit(t, "/used_up").Has(t, 302)
		}
		equal(t, "the used-up link is shown", strings.Contains(shownAt(t, s, "/@main"), "used_up"), false)
		s.Call(t, "POST /blocklist", `{"host": "blocked.example"}`).Has(t, 201)
		time.Sleep(time.Until(end))

		const working = "plain=plain archived=archived guarded=guarded"
		equal(t, "links", shownAt(t, s, "/@main"), working)
		for _, l := range apitest.Read[client.PublicPage](t, s, "/spaces/1/page").Links[3:] {
			equal(t, "the reason", l.Hidden, l.Code)
		}
		judge(t, s, held, "allow")
		equal(t, "links, after the approval", shownAt(t, s, "/@main"), working+" held=held")
		judge(t, s, held, "ban_account")
		equal(t, "links, after the ban of an editor", shownAt(t, s, "/@main"), working)
	}, func(c *config.Settings) { c.Hold.NewAccounts = true })
}

func TestEveryHiddenPageGivesTheSameAnswer(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		unknown := s.Visit(t, "/@unknown", "X-Request-ID: alike")
		unknown.Has(t, 404)
		unknown.Header.Del("Date")
		isHidden := func(handle string) {
			t.Helper()
			for _, path := range []string{"/@" + handle, "/@" + handle + "/avatar"} {
				got := s.Visit(t, path, "X-Request-ID: alike")
				got.Header.Del("Date")
				equal(t, path, fmt.Sprint(got.Status, got.Header, got.Body), fmt.Sprint(404, unknown.Header, unknown.Body))
			}
		}
		for handle, hide := range map[string][2]string{
			"unpublished":  {"PATCH /spaces/$SPACE", `{"public": false}`},
			"space_banned": {"PATCH /spaces/$SPACE", `{"add_flags": ["banned"]}`},
			"owner_banned": {"POST /review/verdicts", `{"verdict": "ban_account", "account": $OWNER}`},
			"deleted":      {"DELETE /spaces/$SPACE"},
			"reclaimed":    {"DELETE /spaces/$SPACE/members/$OWNER"},
			"mailed":       {"PATCH /spaces/$SPACE", `{"handle": "ada@example.com", "handle_type": "email"}`},
			"phoned":       {"PATCH /spaces/$SPACE", `{"handle": "+442079460958", "handle_type": "phone"}`},
		} {
			owner := s.NewUser(t, handle)
			home := owner.Register(t, `{"handle": %q, "public": true}`, handle)
			owner.Call(t, "PUT "+home.Path()+"/page/avatar", onePixel).Has(t, 200)
			s.Visit(t, "/@"+handle).Has(t, 200)
			s.Visit(t, "/@"+handle+"/avatar").Has(t, 200)
			fill := strings.NewReplacer("$SPACE", fmt.Sprint(home.ID), "$OWNER", fmt.Sprint(owner.ID)).Replace
			equal(t, handle, s.Call(t, fill(hide[0]), fill(hide[1])).Status/100, 2)
			isHidden(handle)
		}
		for _, handle := range []string{"ada@example.com", "+442079460958", "", "%00", "%ff", strings.Repeat("a", 2000)} {
			isHidden(handle)
		}
		for _, reason := range []string{"unpublished", "space_banned", "owner_banned"} {
			equal(t, "the reason", apitest.Read[client.PublicPage](t, s, "/spaces/@"+reason+"/page").Hidden, reason)
		}
		s.Register(t, `{"handle": "deleted", "public": true}`)
		s.Visit(t, "/@deleted/avatar").Has(t, 404)
	})
}

func TestAPublicPagesAddresses(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		s.Register(t, `{"handle": "Café茶", "public": true}`)
		const handle = "@Caf%C3%A9%E8%8C%B6"
		s.Call(t, "PUT /spaces/"+handle+"/page/avatar", onePixel).Has(t, 200)
		for _, path := range []string{"/go/" + handle, "/" + handle + "/", "/go/%40CAFE%CC%81%E8%8C%B6"} {
			s.Visit(t, path).Shows(t, 200, `"canonical" href="https://sho.example/go/`+handle+`"`, `src="/go/`+handle+"/avatar?v=", `href="/go/-/report"`)
		}
		s.Visit(t, "/go/"+handle+"/avatar").Has(t, 200)
		s.Visit(t, "/"+handle, "Accept-Language: zh-TW").Shows(t, 200, "這裡還沒有連結")
		s.Visit(t, "/"+handle+"?lang=zh-Hans", "Cookie: jaunt_theme=dark").Shows(t, 200, "这里还没有链接", `data-theme="dark"`, `href="?lang=zh-Hant"`)
		s.Call(t, "PATCH /spaces/"+handle, `{"name": "Tea room"}`).Has(t, 200)
		s.Visit(t, "/"+handle).Shows(t, 200, "<title>Tea room</title>")
		s.Visit(t, "/"+handle, "Host: shared.example").Shows(t, 200, `"canonical" href="https://shared.example/`+handle+`"`)

		publish(t, s, "main")
		grant(t, s, "own.example", "main")
		s.Visit(t, "/@main", "Host: own.example").Has(t, 200)
		s.Visit(t, "/"+handle, "Host: own.example").Has(t, 404)
		s.Visit(t, "/go/"+handle+"/avatar", "Host: own.example").Has(t, 404)
	}, withBaseURL("https://sho.example/go"), withDomains("shared.example"))
}
