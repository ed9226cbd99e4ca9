package shlink_test

import (
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/throttle"
)

func TestEveryVersionRefusesAlike(t *testing.T) {
	s := apitest.Start(t, "")
	key := "X-Api-Key: " + s.Key
	for _, prefix := range []string{"/rest/v1", "/rest/v2", "/rest/v3"} {
		missing := s.Send(t, "GET", prefix+"/short-urls?apiKey="+s.Key, nil, "Authorization: Bearer "+s.Key)
		refused(t, missing, 401, "missing-authentication")
		holds(t, missing, `"expectedHeaders":["X-Api-Key"]`)
		refused(t, s.Send(t, "GET", prefix+"/short-urls", nil, "X-Api-Key: wrong"), 401, "invalid-api-key")
		refused(t, s.Send(t, "GET", prefix+"/short-urls/none", nil, key), 404, "short-url-not-found")
		refused(t, s.Send(t, "POST", prefix+"/short-urls", strings.NewReader(`{"longUrl": "h`), key), 400, "malformed-request-body")
		refused(t, s.Send(t, "POST", prefix+"/short-urls", nil, key), 400, "invalid-data")
		for _, route := range []string{"GET /nothing", "GET ", "PUT /short-urls", "GET /short-urls/"} {
			method, path, _ := strings.Cut(route, " ")
			refused(t, s.Send(t, method, prefix+path, nil), 404, "not-found")
		}
		holds(t, s.Send(t, "GET", prefix+"/health", nil), `"status":"pass"`)
	}
	if a := s.Send(t, "HEAD", "/rest/health", nil); a.Status != 200 || a.Header.Get("Content-Type") != "application/health+json" {
		t.Errorf("%v with %v", a, a.Header)
	}
	refused(t, rest(t, s, "POST /short-urls", strings.Repeat(" ", 1<<20+1)), 413, "body_too_large")
	for _, query := range []string{"searchTerm=%zz", "searchTerm=%ff", "searchTerm=%00", "tags[]=%00", "tags=a", "page=0", "startDate=soon"} {
		refused(t, rest(t, s, "GET /short-urls?"+query, ""), 400, "invalid-data")
	}
}

func TestCORS(t *testing.T) {
	s := apitest.Start(t, "")
	const origin = "Origin: https://app.example"
	check := func(a apitest.Answer, status int, want map[string]string) {
		t.Helper()
		a.Has(t, status)
		for name := range a.Header {
			if _, wanted := want[name]; strings.HasPrefix(name, "Access-Control-") && !wanted {
				t.Errorf("%v has %s", a, name)
			}
		}
		for name, value := range want {
			if got := a.Header.Get(name); got != value {
				t.Errorf("%v has %s: %q; want %q", a, name, got, value)
			}
		}
	}
	check(rest(t, s, "GET /short-urls", "", "X-Request-Id: mine"), 200, map[string]string{"X-Request-Id": "mine"})
	for route, status := range map[string]int{"GET /short-urls": 200, "GET /nothing": 404, "POST /short-urls": 400} {
		check(rest(t, s, route, "", origin), status, map[string]string{"Access-Control-Allow-Origin": "*"})
	}
	for path, methods := range map[string]string{
		"/short-urls": "GET,POST", "/tags": "GET,DELETE,PUT", "/health": "GET", "/short-urls/a/b": "GET,PATCH,DELETE",
		"/short-urls/a/visits": "GET,DELETE", "/nothing": "GET,POST,PUT,PATCH,DELETE",
	} {
		check(s.Send(t, "OPTIONS", "/rest/v3"+path, nil, origin, "Access-Control-Request-Headers: x-api-key, foo"), 204, map[string]string{
			"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Methods": methods,
			"Access-Control-Allow-Headers": "x-api-key, foo", "Access-Control-Max-Age": "3600",
		})
	}
	check(s.Send(t, "OPTIONS", "/rest/v3/short-urls", nil), 204, map[string]string{"Allow": "GET,POST"})
	if s.Send(t, "GET", "/rest/health", nil).Header.Get("X-Request-Id") == "" {
		t.Error("there is no X-Request-Id")
	}
}

func TestShortenByGet(t *testing.T) {
	s := apitest.Start(t, "")
	const bare = "/rest/v2/short-urls/shorten?longUrl=https%3A%2F%2Fexample.com%2Fa"
	target := bare + "&apiKey=" + s.Key
	missing := s.Send(t, "GET", bare, nil, "X-Api-Key: "+s.Key)
	refused(t, missing, 401, "missing-authentication")
	holds(t, missing, `"param":"apiKey"`)
	s.Send(t, "HEAD", target, nil).Has(t, 404)
	for _, a := range []apitest.Answer{s.Send(t, "GET", target+"&format=txt", nil), s.Send(t, "GET", target, nil, "Accept: text/plain, */*")} {
		if a.Header.Get("Content-Type") != "text/plain" {
			t.Errorf("%v is not plain text", a)
		}
		s.Visit(t, strings.TrimPrefix(a.Body, s.URL)).LeadsTo(t, "https://example.com/a")
	}
	for _, a := range []apitest.Answer{s.Send(t, "GET", target, nil), s.Send(t, "GET", target+"&format=json", nil, "Accept: text/plain")} {
		holds(t, a, `"longUrl":"https://example.com/a"`, `"validUntil":null`)
	}
	if _, total := listed(t, s, "/short-urls"); total != 4 {
		t.Errorf("there are %d links; want 4", total)
	}
}

func TestKeysKeepToTheirSpaceAndRole(t *testing.T) {
	s := apitest.Start(t, "")
	ada := s.NewUser(t, "ada")
	theirs := s.Register(t, `{"handle": "theirs", "owner": %d}`, ada.ID)
	outsider := s.WithKey(t, `{"space": %d, "role": "owner"}`, theirs.ID)
	viewer, service := s.WithKey(t, `{"role": "viewer"}`), s.WithKey(t, `{"sequences": ["a"]}`)
	rest(t, s, "POST /short-urls", `{"longUrl": "https://example.com/", "customSlug": "ours", "tags": ["t"]}`).Has(t, 200)
	rest(t, s, "PATCH /domains/redirects", `{"domain": "ours.example"}`).Has(t, 200)
	s.Visit(t, "/ours")
	s.Visit(t, "/missed")
	s.Visit(t, "/missed", "Host: ours.example")
	s.AwaitClicks(t)

	const body = `{"longUrl": "https://example.org/", "oldName": "t", "newName": "u", "domain": "ours.example"}`
	for _, route := range []string{"GET /short-urls/ours", "GET /short-urls/ours/visits", "GET /short-urls/ours/redirect-rules"} {
		rest(t, viewer, route, "").Has(t, 200)
		refused(t, rest(t, outsider, route, ""), 404, "short-url-not-found")
		refused(t, rest(t, service, route, ""), 403, "forbidden")
	}
	for _, route := range []string{
		"PATCH /short-urls/ours", "DELETE /short-urls/ours", "DELETE /short-urls/ours/visits", "POST /short-urls/ours/redirect-rules",
	} {
		refused(t, rest(t, viewer, route, body), 403, "forbidden")
		refused(t, rest(t, outsider, route, body), 404, "short-url-not-found")
	}
	for _, route := range []string{"POST /short-urls", "PATCH /domains/redirects", "DELETE /visits/orphan"} {
		refused(t, rest(t, viewer, route, body), 403, "forbidden")
	}
	for _, route := range []string{"PUT /tags", "DELETE /tags?tags[]=t"} {
		refused(t, rest(t, viewer, route, body), 403, "forbidden-tag-operation")
	}
	for _, path := range []string{"/short-urls", "/tags", "/tags/stats", "/visits/non-orphan", "/visits/orphan", "/domains/DEFAULT/visits"} {
		holds(t, rest(t, outsider, "GET "+path, ""), `"data":[]`, `"totalItems":0`)
		refused(t, rest(t, service, "GET "+path, ""), 403, "forbidden")
	}
	refused(t, rest(t, outsider, "PUT /tags", body), 404, "tag-not-found")
	refused(t, rest(t, outsider, "GET /tags/t/visits", ""), 404, "tag-not-found")
	refused(t, rest(t, outsider, "GET /domains/ours.example/visits", ""), 404, "domain-not-found")
	refused(t, rest(t, outsider, "PATCH /domains/redirects", body), 404, "domain-not-found")
	refused(t, rest(t, outsider, "POST /short-urls", body), 400, "invalid-data")
	refused(t, rest(t, outsider, "POST /short-urls", `{"longUrl": "https://example.org/", "domain": "new.example"}`), 400, "invalid-data")
	rest(t, outsider, "DELETE /tags?tags[]=t", "").Has(t, 204)
	holds(t, rest(t, outsider, "DELETE /visits/orphan", ""), `"deletedVisits":0`)
	holds(t, rest(t, s, "GET /short-urls/ours", ""), `"longUrl":"https://example.com/"`, `"tags":["t"]`, `"total":1`)
	holds(t, rest(t, s, "GET /visits", ""), `"orphanVisits":{"total":2`)

	const again = `{"longUrl": "https://example.com/", "customSlug": "ours", "findIfExists": true}`
	refused(t, rest(t, outsider, "POST /short-urls", again), 400, "non-unique-slug")
	rest(t, s, "DELETE /short-urls/ours", "").Has(t, 204)
	refused(t, rest(t, outsider, "POST /short-urls", again), 400, "non-unique-slug")

	cookie := s.SignedIn(t, ada.ID).Cookies()
	s.Send(t, "GET", "/api/v1/keys", nil, cookie).Has(t, 200)
	refused(t, s.Send(t, "GET", "/rest/v3/short-urls", nil, cookie), 401, "missing-authentication")
}

func TestTheServersLimitsApply(t *testing.T) {
	s := apitest.Start(t, "", func(s *config.Settings) {
		s.KeyRate, s.DefaultExpiry, s.MaxExpiry = throttle.Rate{Count: 2, Per: time.Hour}, time.Hour, 48*time.Hour
	})
	editor := s.WithKey(t, `{}`)
	editor.Call(t, "GET /links", "").Has(t, 200)
	made := rest(t, editor, "POST /short-urls", `{"longUrl": "https://example.com/"}`)
	type shown struct {
		Meta struct {
			ValidUntil time.Time `json:"validUntil"`
		} `json:"meta"`
	}
	if left := time.Until(apitest.Decode[shown](t, made, 200).Meta.ValidUntil); left < 47*time.Hour || made.Header.Get("RateLimit-Remaining") != "0" {
		t.Errorf("%v with %v; want the maximum expiry, and no calls left", made, made.Header)
	}
	late := rest(t, editor, "GET /short-urls", "")
	if refused(t, late, 429, "rate_limited"); late.Header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
}

func TestWhatOnlyJauntCanSayIsKept(t *testing.T) {
	s := apitest.Start(t, "")
	s.Create(t, `{"url": "https://example.com/", "code": "a/visits", "tags": ["Big Sale"],
		"rules": [{"when": {"device": ["tablet"]}, "url": "https://example.com/tablet"}]}`)
	holds(t, rest(t, s, "PATCH /short-urls/a%2Fvisits", `{"tags": ["Big Sale", "New One"]}`), `"tags":["Big Sale","new-one"]`)
	holds(t, rest(t, s, "GET /short-urls?tags[0]=Big+Sale&tags[1]=New+One&tagsMode=all", ""), `"totalItems":1`)
	refused(t, rest(t, s, "POST /short-urls/a/visits/redirect-rules", `{"redirectRules": []}`), 400, "invalid-data")
	holds(t, s.Call(t, "GET /links/a%2Fvisits", ""), "https://example.com/tablet")

	s.Create(t, `{"url": "https://example.com/b", "code": "locked", "password": "a long enough one"}`)
	if found := rest(t, s, "POST /short-urls", `{"longUrl": "https://example.com/b", "findIfExists": true}`); strings.Contains(found.Body, "locked") || found.Status != 200 {
		t.Errorf("%v; want a link without a password", found)
	}
}
