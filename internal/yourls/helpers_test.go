package yourls_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
	"github.com/jaunt/jaunt/internal/yourls"
)

func TestMain(m *testing.M) { servers.Main(m) }

const site = "https://example.com/"

func form(pairs ...string) string {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return values.Encode()
}

func get(t *testing.T, s *apitest.Server, query string, header ...string) apitest.Answer {
	t.Helper()
	return s.Send(t, http.MethodGet, yourls.Path+"?"+query, nil, header...)
}

// ask asks for JSON, with the server's key.
func ask(t *testing.T, s *apitest.Server, action string, pairs ...string) apitest.Answer {
	t.Helper()
	return get(t, s, form(append([]string{"signature", s.Secret(), "format", "json", "action", action}, pairs...)...))
}

// at gives the JSON at a path such as "url.title", or nothing.
func at(a apitest.Answer, path string) string {
	value := json.RawMessage(a.Body)
	for name := range strings.SplitSeq(path, ".") {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(value, &members)
		value = members[name]
	}
	return string(value)
}

func textAt(a apitest.Answer, path string) (text string) {
	_ = json.Unmarshal([]byte(at(a, path)), &text)
	return text
}

// has takes facts such as `url.keyword="abc"`, each of which starts the JSON at its path, or with "path=" says that there is none.
func has(t *testing.T, a apitest.Answer, status int, facts ...string) {
	t.Helper()
	a.Has(t, status)
	for _, fact := range facts {
		path, want, _ := strings.Cut(fact, "=")
		if got := at(a, path); got != want && (!strings.HasPrefix(want, `"`) || !strings.HasPrefix(got, want)) {
			t.Errorf("%v; has %s=%s, want %s", a, path, got, want)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// listed gives the last parts of the destinations that stats lists.
func listed(t *testing.T, s *apitest.Server, pairs ...string) (names []string) {
	t.Helper()
	links := apitest.Decode[struct {
		Links map[string]struct{ URL string }
	}](t, ask(t, s, "stats", pairs...), 200).Links
	for i := range len(links) {
		names = append(names, strings.TrimPrefix(links[fmt.Sprint("link_", i+1)].URL, site))
	}
	return names
}
