package api_test

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestBadInputIsRefusedAndStoresNothing(t *testing.T) {
	t.Parallel()
	with := func(field, value string) string {
		return `{"url": "https://example.com/", "` + field + `": ` + value + `}`
	}
	long := func(size int) string { return `"` + strings.Repeat("é", size) + `"` }
	tags := func(count int) string {
		list := make([]string, count)
		for i := range list {
			list[i] = `"` + strconv.Itoa(i) + `"`
		}
		return "[" + strings.Join(list, ",") + "]"
	}
	const create, bulk, createAndEdit = "POST /links", "POST /bulk/links", "POST /links,PATCH /links/kept"
	cases := []struct {
		routes, body  string
		status        int
		code, mention string
	}{
		{createAndEdit, ``, 400, "unreadable_json", "empty"},
		{createAndEdit, `{"url": "example.com"`, 400, "unreadable_json", "JSON"},
		{createAndEdit, `{"url": "example.com"} {}`, 400, "unreadable_json", "JSON"},
		{createAndEdit, `url=example.com`, 400, "unreadable_json", "JSON"},
		{createAndEdit, with("url", `"example.org"`), 400, "unreadable_json", "duplicate"},
		{createAndEdit, with("title", "\"\xff\""), 400, "unreadable_json", "UTF-8"},
		{createAndEdit, with("title", `"\ud800"`), 400, "unreadable_json", "surrogate"},
		{createAndEdit, with("tags", strings.Repeat("[", 100000)), 400, "unreadable_json", "depth"},
		{createAndEdit, `[]`, 422, "invalid_body", "object"},
		{createAndEdit, `null`, 422, "invalid_body", "object"},
		{createAndEdit, `{"url": 5}`, 422, "invalid_url", "string"},
		{createAndEdit, with("Title", `"x"`), 422, "unknown_field", "Title"},
		{createAndEdit, with("title", long(1025)), 422, "invalid_title", "1024"},
		{createAndEdit, with("title", `"a\u001b[2J"`), 422, "invalid_title", "U+001B"},
		{createAndEdit, with("description", long(4097)), 422, "invalid_description", "4096"},
		{createAndEdit, with("description", `"a\u0000"`), 422, "invalid_description", "U+0000"},
		{createAndEdit, with("source", long(129)), 422, "invalid_source", "128"},
		{createAndEdit, with("external_id", long(256)), 422, "invalid_external_id", "255"},
		{createAndEdit, with("tags", `"a"`), 422, "invalid_tags", "list"},
		{createAndEdit, with("tags", `[1]`), 422, "invalid_tags", "string"},
		{createAndEdit, with("tags", `[" "]`), 422, "invalid_tags", "empty"},
		{createAndEdit, with("tags", "["+long(129)+"]"), 422, "invalid_tags", "128"},
		{createAndEdit, with("tags", tags(101)), 422, "invalid_tags", "limit is 100"},
		{createAndEdit, with("tags", tags(5000)), 422, "invalid_tags", "limit is 100"},
		{createAndEdit, with("expires_at", `"tomorrow"`), 422, "invalid_expires_at", "RFC 3339"},
		{createAndEdit, with("expires_at", `"2030-02-30T00:00:00Z"`), 422, "invalid_expires_at", "RFC 3339"},
		{createAndEdit, with("expires_at", `1900000000`), 422, "invalid_expires_at", "RFC 3339"},
		{createAndEdit, with("expires_at", `"1970-01-01T00:00:00Z"`), 422, "invalid_expires_at", "1970"},
		{createAndEdit, with("expires_at", `"0001-01-01T00:00:00Z"`), 422, "invalid_expires_at", "1970"},
		{createAndEdit, with("expires_at", `"9999-12-31T23:00:00-05:00"`), 422, "invalid_expires_at", "10000"},
		{createAndEdit, with("forward_query", `"yes"`), 422, "invalid_forward_query", "true or false"},
		{create, `{}`, 422, "invalid_url", "required"},
		{create, with("length", `0`), 422, "invalid_length", "6 to 22"},
		{create, with("length", `5`), 422, "invalid_length", "6 to 22"},
		{create, with("length", `23`), 422, "invalid_length", "6 to 22"},
		{create, with("length", `7.5`), 422, "invalid_length", "whole number"},
		{create, with("alphabet", `"hex"`), 422, "invalid_alphabet", "readable"},
		{create, with("scheme", `"md5"`), 422, "invalid_scheme", "md5"},
		{create, with("domain", `"a/b"`), 422, "invalid_domain", "a/b"},
		{create, with("space", `true`), 422, "invalid_space", "handle"},
		{create, with("space", `999`), 404, "space_not_found", "space"},
		{create, with("space", `"theirs"`), 404, "space_not_found", "space"},
		{bulk, `{}`, 422, "invalid_links", "required"},
		{bulk, `{"links": {}}`, 422, "invalid_links", "list"},
		{bulk, `{"links": [{"url": "example.com"}, {"url"`, 400, "unreadable_json", "JSON"},
		{"GET /links?limit=0,GET /links?limit=1001,GET /links?limit=ten", "", 422, "invalid_parameter", "limit"},
		{"GET /links?cursor=%21,GET /links?cursor=AAAA", "", 422, "invalid_cursor", "cursor"},
		{"GET /links?sort=title", "", 422, "invalid_sort", "title"},
		{"GET /links?status=gone", "", 422, "invalid_status", "gone"},
		{"GET /links?q=%FF,GET /links?q=%00,GET /links?q=" + strings.Repeat("a", 1025), "", 422, "invalid_q", "q"},
		{"GET /links?tag=%00,GET /stats?tag=%FF", "", 422, "invalid_tag", "tag"},
		{"GET /links?tga=a,GET /stats?tga=a,DELETE /links/kept?tga=a", "", 422, "invalid_parameter", "tga"},
		{"GET /links?tag=a&tag=b", "", 422, "repeated_parameter", "tag"},
		{"GET /links?q=%zz,DELETE /links/kept?domain=a;b", "", 400, "unreadable_query", "query"},
		{"GET /links?space=999,GET /stats?space=999,GET /stats?space=999&code=kept", "", 404, "space_not_found", "space"},
		{"GET /links/KEPT,DELETE /links/kept.,GET /links/%FF,GET /links/%00,GET /stats?code=none", "", 404, "link_not_found", "no link"},
		{"DELETE /links/kept?domain=two.example", "", 404, "link_not_found", "two.example"},
		{"GET /stats?tz=Mars/Olympus,GET /stats?tz=Local,GET /stats?tz=../UTC,GET /stats?tz=%00", "", 422, "invalid_tz", "zone"},
		{"GET /stats?from=yesterday,GET /stats?from=2026-02-30", "", 422, "invalid_from", "date"},
		{"GET /stats?from=2026-03-02&to=2026-03-01,GET /stats?from=2026-03-02T00:00:01Z&to=2026-03-02T00:00:00Z", "", 422, "invalid_to", "before"},
		{"GET /stats?to=0001-01-01T00:00:00Z", "", 422, "invalid_to", "1970"},
		{"GET /stats?country=%FF,GET /stats?country=%00", "", 422, "invalid_country", "country"},
		{"GET /stats?domain=nowhere.example", "", 422, "unknown_domain", "nowhere.example"},
		{"GET /nothing,GET /links/kept/more,GET /", "", 404, "no_such_path", "/api/v1/"},
		{"PUT /links/kept", "{}", 405, "method_not_allowed", "PATCH"},
	}
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		kept := s.Create(t, `{"url": %s, "code": "kept"}`, other)
		for _, c := range cases {
			t.Run(c.code, func(t *testing.T) {
				for route := range strings.SplitSeq(c.routes, ",") {
					s.Call(t, route, c.body).Refuses(t, c.status, c.code, c.mention)
				}
			})
		}
		equal(t, "links", s.List(t, ""), []apitest.Link{kept})

		for field, atLimit := range map[string]string{
			"title": long(1024), "description": long(4096), "source": long(128), "external_id": long(255), "tags": tags(100),
			"expires_at": `"9999-12-31T23:59:59Z"`,
		} {
			made := s.Create(t, with(field, atLimit))
			equal(t, field+" at its limit", s.Get(t, made.Code), made)
		}
		s.Create(t, "\ufeff"+with("tags", "["+long(128)+"]"))
	})
}

func TestRequestSizeLimits(t *testing.T) {
	t.Parallel()
	const body, limit = `{"url": "https://example.com/"}`, 32 << 20
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		key := "Authorization: Bearer " + s.Key
		padded := strings.Repeat(" ", limit+1-len(body)) + body
		s.Call(t, "POST /links", padded, "Expect: 100-continue").Refuses(t, 413, "body_too_large", "32 MiB")
		// A reader of unknown length is sent in chunks.
		chunked := io.MultiReader(strings.NewReader(padded))
		s.Send(t, http.MethodPost, "/api/v1/links", chunked, key).Refuses(t, 413, "body_too_large", "32 MiB")
		s.Call(t, "POST /links", body, "Cookie: "+strings.Repeat("a", 70<<10)).Has(t, 431)
		equal(t, "links", len(s.List(t, "")), 0)
		s.Call(t, "POST /links", padded[1:], "Cookie: "+strings.Repeat("a", 60<<10)).Has(t, 201)
	})
}

func TestReplacingTheAdminKey(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		s.Create(t, `{"url": %s, "code": "kept"}`, site)
		const second = "another-key-of-enough-length"
		first := s.Key
		for _, step := range []struct{ setting, valid, revoked string }{
			{second, second, first}, {"", second, first}, {first, first, second},
		} {
			s.Restart(func(s *config.Settings) { s.AdminKey = step.setting })
			s.Call(t, "GET /links/kept", "", "Authorization: bearer "+step.valid).Has(t, 200)
			s.Call(t, "GET /status", "", "Authorization: Bearer "+step.valid).Has(t, 200)
			s.Call(t, "GET /links/kept", "", "Authorization: Bearer "+step.revoked).Refuses(t, 401, "invalid_key")
			_, saved, err := datadir.Discover(s.Data)
			if err != nil || saved != step.valid {
				t.Errorf("the data folder gives the key %q, %v; want %q", saved, err, step.valid)
			}
		}
	})
}
