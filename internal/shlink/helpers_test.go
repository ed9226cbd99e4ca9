package shlink_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestMain(m *testing.M) { servers.Main(m) }

// rest sends a route such as "GET /short-urls" to version 3.
func rest(t *testing.T, s *apitest.Server, route, body string, header ...string) apitest.Answer {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	return s.Send(t, method, "/rest/v3"+path, strings.NewReader(body), append([]string{"X-Api-Key: " + s.Secret()}, header...)...)
}

// refused takes the last part of Shlink's type, or else Jaunt's code.
func refused(t *testing.T, a apitest.Answer, status int, kind string) {
	t.Helper()
	var p struct {
		Type, Title, Detail, Code string
		Status                    int
	}
	err := json.Unmarshal([]byte(a.Body), &p, json.MatchCaseInsensitiveNames(true))
	if err != nil || a.Status != status || p.Status != status || p.Title == "" || p.Detail == "" ||
		a.Header.Get("Content-Type") != "application/problem+json" || p.Type != "https://shlink.io/api/error/"+kind && p.Code != kind {
		t.Errorf("%v; want the problem %d %s", a, status, kind)
	}
}

func holds(t *testing.T, a apitest.Answer, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(a.Body, part) {
			t.Errorf("%v; want it to hold %s", a, part)
		}
	}
}

type item struct {
	ShortCode string `json:"shortCode"`
	Referer   string `json:"referer"`
}

// listed gives a page's items, and the total.
func listed(t *testing.T, s *apitest.Server, path string) ([]item, int) {
	t.Helper()
	type list struct {
		Data       []item `json:"data"`
		Pagination struct {
			Total int `json:"totalItems"`
		} `json:"pagination"`
	}
	for _, only := range apitest.Decode[map[string]list](t, rest(t, s, "GET "+path, ""), 200) {
		return only.Data, only.Pagination.Total
	}
	return nil, -1
}
