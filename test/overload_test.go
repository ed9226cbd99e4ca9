package test

import (
	"database/sql"
	"io"
	"net/http"
	"slices"
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

// holdCall returns once a call is reading its body. It runs until finish sends the rest.
func holdCall(t *testing.T, s *apitest.Server, path string) (finish func() apitest.Answer) {
	t.Helper()
	body, sender := io.Pipe()
	answer := make(chan apitest.Answer, 1)
	go func() {
		answer <- s.Send(t, http.MethodPost, "/api/v1"+path, body, "Authorization: Bearer "+s.Key, "Content-Type: application/json", "Expect: 100-continue")
	}()
	_, err := io.WriteString(sender, `{"url": "https://example.com/held"}`)
	check(t, err)
	return func() apitest.Answer {
		sender.Close()
		return <-answer
	}
}

func TestOverloadRefusesCallsAndSparesRedirects(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	s := apitest.Start(t, "", func(s *config.Settings) { s.MaxCalls = 2 })
	link := s.Create(t, `{"url": "https://example.com/"}`)
	for range 3 {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/api/v1/clicks/live", nil)
		check(t, err)
		request.Header.Set("Authorization", "Bearer "+s.Key)
		stream, err := http.DefaultClient.Do(request)
		check(t, err)
		defer stream.Body.Close()
		if stream.StatusCode != http.StatusOK {
			t.Fatalf("a live stream got %d", stream.StatusCode)
		}
	}
	held := []func() apitest.Answer{holdCall(t, s, "/links"), holdCall(t, s, "/links")}
	s.Call(t, "GET /stats", "").Has(t, http.StatusOK)
	finishImport := holdCall(t, s, "/imports")

	routes := []string{"POST /links", "POST /links", "POST /links", "GET /links", "GET /stats", "GET /export"}
	for _, answers := range apitest.Together(len(routes), func(i int) apitest.Answer { return s.Call(t, routes[i], "") }) {
		for _, refusal := range answers {
			if refusal.Refuses(t, http.StatusServiceUnavailable, "overloaded"); refusal.Header.Get("Retry-After") == "" {
				t.Errorf("%v, without Retry-After", refusal)
			}
		}
	}
	s.Visit(t, "/"+link.Code).LeadsTo(t, link.URL)
	for _, path := range []string{"/-/ready", "/-/report", "/-/sign-in"} {
		s.Visit(t, path).Has(t, http.StatusOK)
	}
	s.Call(t, "GET /status", "").Has(t, http.StatusOK)

	for _, finish := range held {
		finish().Has(t, http.StatusCreated)
	}
	finishImport()
	s.Call(t, "GET /stats", "").Has(t, http.StatusOK)
	s.Create(t, `{"url": "https://example.com/after"}`)
}

func TestABurstOfCreatesIsNoOverload(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const callers = 600
	s := apitest.Start(t, "")
	answers := apitest.Together(callers, func(int) apitest.Answer { return s.Call(t, "POST /links", `{"url": "https://example.com/"}`) })
	if made := len(answers[http.StatusCreated]); made != callers {
		t.Errorf("%d of %d links were made", made, callers)
	}
}

func TestVisitorsWhoWaitForTheDatabaseLeaveRoomForCachedLinks(t *testing.T) {
	onPostgres(t, func(t *testing.T, database string) {
		const connections, reads, visitors = 64, 4, 40
		s := apitest.Start(t, database, func(s *config.Settings) { s.MaxConnections = connections })
		testkit.Until(t, "the preload is over", func() bool {
			return apitest.Read[struct{ Cache struct{ Warm bool } }](t, s, "/status").Cache.Warm
		})
		links := s.Bulk(t, slices.Repeat([]string{`{"url": "https://example.com/"}`}, visitors+1)...)
		cached := links[visitors].Link
		s.Visit(t, "/"+cached.Code).LeadsTo(t, cached.URL)

		db, err := sql.Open("pgx", database)
		check(t, err)
		defer db.Close()
		lock, err := db.BeginTx(t.Context(), nil)
		check(t, err)
		_, err = lock.ExecContext(t.Context(), "LOCK TABLE codes")
		check(t, err)
		answers := make(chan apitest.Answer, visitors)
		for _, item := range links[:visitors] {
			go func() { answers <- s.Visit(t, "/"+item.Link.Code) }()
		}
		for range visitors - reads {
			(<-answers).Has(t, http.StatusServiceUnavailable)
		}
		s.Visit(t, "/"+cached.Code).LeadsTo(t, cached.URL)
		check(t, lock.Rollback())
		for range reads {
			(<-answers).LeadsTo(t, cached.URL)
		}
	})
}
