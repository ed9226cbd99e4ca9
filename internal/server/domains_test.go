package server_test

import (
	"database/sql"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/server"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func grant(t *testing.T, s *apitest.Server, host string) {
	t.Helper()
	s.Call(t, "POST /domains", apitest.JSON(`{"host": %s}`, host)).Has(t, 201)
	s.Call(t, "PUT /domains/"+host+"/proof", `{"method": "approval"}`).Has(t, 200)
}

func commits(t *testing.T, folder string) (count int) {
	t.Helper()
	db, err := sql.Open("sqlite3", filepath.Join(folder, "jaunt.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.QueryRowContext(t.Context(), "SELECT SUM(commits) FROM lanes").Scan(&count); err != nil {
		t.Fatal(err)
	}
	return count
}

func TestDomainsAtTheStart(t *testing.T) {
	t.Parallel()
	var settings config.Settings
	s := apitest.Start(t, "", func(s *config.Settings) {
		s.BaseURL, s.Domains = "https://sho.example", []string{"all.example"}
		settings = *s
	})
	for _, host := range []string{"printed.example", "empty.example", "mistake.example", "given.example"} {
		grant(t, s, host)
	}
	s.Create(t, `{"url": "https://example.com/default", "code": "x"}`)
	s.Create(t, `{"url": "https://example.com/printed", "code": "x", "domain": "printed.example"}`)
	for _, host := range []string{"printed.example", "mistake.example", "given.example"} {
		s.Call(t, "DELETE /domains/"+host, "").Has(t, 204)
	}
	s.Stop()
	before := commits(t, s.Data)
	s.Restart()
	s.Stop()
	if after := commits(t, s.Data); after != before {
		t.Errorf("a later start made %d commits", after-before)
	}

	for host, want := range map[string]string{"printed.example": "codes are its own", "empty.example": "jaunt domains remove empty.example"} {
		settings.BaseURL = "https://" + host
		running, err := server.Start(t.Context(), settings, slog.New(slog.DiscardHandler))
		if err == nil {
			err = running.Stop()
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("a start on %s gave %v, want %q", host, err, want)
		}
	}
	s.Restart(func(s *config.Settings) { s.BaseURL, s.Domains = "https://mistake.example", []string{"given.example"} })
	s.Restart(func(s *config.Settings) { s.BaseURL = "https://sho.example" })
	s.Visit(t, "/x", "Host: mistake.example").LeadsTo(t, "https://example.com/default")
	s.Visit(t, "/x", "Host: printed.example").LeadsTo(t, "https://example.com/printed")
	s.Register(t, `{"handle": "anyone"}`)
	s.Create(t, `{"url": "https://example.com/", "domain": "given.example", "space": "anyone"}`)
}

func TestDomainsReachOtherNodes(t *testing.T) {
	t.Parallel()
	servers.EachShared(t, func(t *testing.T, database string) {
		here, there := apitest.Start(t, database), apitest.Start(t, database)
		here.Register(t, `{"handle": "next"}`)
		const forMain = `{"url": "https://example.com/", "domain": "go.example"}`
		const forNext = `{"url": "https://example.com/", "domain": "go.example", "space": "next"}`
		grant(t, here, "go.example")
		there.Call(t, "POST /links", forNext).Refuses(t, 422, "unknown_domain", "this space")
		printed := there.Create(t, forMain)

		here.Call(t, "PATCH /domains/go.example", `{"root": {"url": "https://example.org/"}, "assetlinks": "[1]"}`).Has(t, 200)
		for deadline := time.Now().Add(10 * time.Second); there.Visit(t, "/", "Host: go.example").Header.Get("Location") != "https://example.org/" && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
		there.Visit(t, "/", "Host: go.example").LeadsTo(t, "https://example.org/")
		there.Visit(t, "/.well-known/assetlinks.json", "Host: go.example").Has(t, 200)

		there.Call(t, "DELETE /domains/go.example", "").Has(t, 204)
		here.Call(t, "POST /domains", `{"host": "go.example", "space": "next"}`).Has(t, 201)
		here.Call(t, "PUT /domains/go.example/proof?space=next", `{"method": "approval"}`).Has(t, 200)
		there.Create(t, forNext)
		there.Call(t, "POST /links", forMain).Refuses(t, 422, "unknown_domain")
		here.Visit(t, "/"+printed.Code, "Host: go.example").LeadsTo(t, printed.URL)

		for _, handle := range []string{"main", "next"} {
			here.Call(t, "POST /domains", apitest.JSON(`{"host": "race.example", "space": %s}`, handle)).Has(t, 201)
		}
		answers := apitest.Together(2, func(i int) apitest.Answer {
			return []*apitest.Server{here, there}[i].Call(t, "PUT /domains/race.example/proof?space="+[]string{"main", "next"}[i], `{"method": "approval"}`)
		})
		if len(answers[200]) != 1 || len(answers[409]) != 1 {
			t.Errorf("two nodes gave one host away: %v", answers)
		}
	})
}
