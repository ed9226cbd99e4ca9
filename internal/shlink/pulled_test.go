package shlink_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func clientOf(t *testing.T, s *apitest.Server) *client.Client {
	t.Helper()
	c, err := client.New(s.URL, s.Key)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// withOddCodes starts a server whose links have codes that only an import gives.
func withOddCodes(t *testing.T) *apitest.Server {
	t.Helper()
	s := apitest.Start(t, "")
	const file = "code,url,clicks\na//b,https://example.com/two,7\na/b,https://example.com/one,0\n100% é,https://example.com/all,0\n"
	if got, err := clientOf(t, s).Import(t.Context(), strings.NewReader(file), client.FileOptions{}, client.ImportOptions{}); got.Added != 3 {
		t.Fatal(got, err)
	}
	return s
}

func TestPathIsNotCleanedIntoAnotherLink(t *testing.T) {
	s := withOddCodes(t)
	rest(t, s, "DELETE /short-urls/a//b", "").Has(t, 204)
	s.Visit(t, "/a/b").LeadsTo(t, "https://example.com/one")
	refused(t, rest(t, s, "GET //short-urls", ""), 404, "not-found")
}

func TestAnotherJauntPullsWholeLinks(t *testing.T) {
	old := withOddCodes(t)
	old.Create(t, `{"url": "https://example.com/secret", "code": "locked", "password": "correct horse"}`)
	old.Create(t, `{"url": "https://example.com/secret", "code": "members", "private": true}`)
	old.Create(t, `{"url": "https://example.com/secret", "code": "paused", "paused": true}`)
	rest(t, old, "POST /short-urls", `{"longUrl": "https://example.com/other", "customSlug": "paused", "domain": "b.example"}`).Has(t, 200)
	old.Visit(t, "/a//b").Has(t, 302)
	old.AwaitClicks(t)
	if a := rest(t, old, "GET /short-urls", ""); strings.Contains(a.Body, `"jaunt"`) {
		t.Errorf("%v; want only Shlink's fields for its clients", a)
	}
	if a := rest(t, old, "GET /short-urls?jauntExport=1", ""); strings.Contains(a.Body, "password_hash") {
		t.Errorf("%v; want no hash", a)
	}

	for product, logged := range map[string]int{"shlink": 1, "yourls": 0} {
		t.Run(product, func(t *testing.T) {
			from, s := client.LiveSource{Product: product, URL: old.URL, Key: old.Key}, apitest.Start(t, "")
			const counts = "%d added, %d here, %d visits, %d clicks, %d wrong"
			again := fmt.Sprintf(counts, 0, 7, 0, 0, 0)
			for run, want := range []string{fmt.Sprintf(counts, 7, 0, 8, logged, 0), again, again} {
				sum, err := clientOf(t, s).ImportLive(t.Context(), from, client.ImportOptions{Verify: run == 2})
				got := fmt.Sprintf(counts, sum.Added, sum.Existing, sum.Visits, sum.Clicks, sum.Refused+sum.Changed+sum.Missing+sum.Different)
				if got != want || err != nil {
					t.Errorf("run %d: %s, %v; want %s", run, got, err, want)
				}
			}
			for code, status := range map[string]int{"locked": 404, "members": 401, "paused": 404} {
				s.Visit(t, "/"+code).Has(t, status)
			}
			s.Visit(t, "/100%25%20%C3%A9").LeadsTo(t, "https://example.com/all")
			s.Visit(t, "/paused", "Host: b.example").LeadsTo(t, "https://example.com/other")

			_, err := clientOf(t, old).ImportLive(t.Context(), from, client.ImportOptions{})
			if !strings.Contains(fmt.Sprint(err), "leads to this Jaunt") || old.Get(t, "a%2F%2Fb").Clicks != 8 {
				t.Errorf("a pull from itself gave %v, and left %+v", err, old.Get(t, "a%2F%2Fb"))
			}
		})
	}
}
