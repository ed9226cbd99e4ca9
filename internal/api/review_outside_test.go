package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestTheOutsideReviewService(t *testing.T) {
	t.Parallel()
	var up atomic.Bool
	asked, release := make(chan struct{}, 1), make(chan struct{})
	// The service's verdict is the last part of the first destination.
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var question struct{ Destinations []string }
		if _, password, _ := r.BasicAuth(); !up.Load() || password != "its-password" || json.NewDecoder(r.Body).Decode(&question) != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		if strings.Contains(question.Destinations[0], "slow") {
			asked <- struct{}{}
			<-release
		}
		fmt.Fprintf(w, `{"verdict": %q, "note": "scanned"}`, path.Base(question.Destinations[0]))
	}))
	t.Cleanup(service.Close)
	s := apitest.Start(t, "", holdingNewAccounts, func(s *config.Settings) {
		s.ReviewURL = strings.Replace(service.URL, "//", "//jaunt:its-password@", 1)
	})
	ada := newAuthor(t, s, "ada")
	answered := func(l apitest.Link) string {
		item := awaitRead(t, s, itemPath(l), func(i client.ReviewItem) bool { return i.Outside != nil && i.Outside.Verdict != "" })
		return fmt.Sprint(item.Status, " ", s.Visit(t, "/"+l.Code).Status)
	}
	failed := func(l apitest.Link, cause string) {
		awaitRead(t, s, itemPath(l), func(i client.ReviewItem) bool { return i.Outside != nil && strings.Contains(i.Outside.Error, cause) })
		s.Visit(t, "/"+l.Code).Has(t, 403)
	}
	links := map[string]apitest.Link{}
	for _, verdict := range []string{"allow", "warn", "ban_link", "undecided", "ban_account"} {
		links[verdict] = ada.Create(t, coded(verdict))
	}
	failed(links["allow"], "503")
	s.Restart()
	up.Store(true)
	for verdict, want := range map[string]string{"allow": "decided 302", "warn": "decided 200", "ban_link": "decided 403", "undecided": "open 403"} {
		equal(t, verdict, answered(links[verdict]), want)
	}
	failed(links["ban_account"], "verdict must be")

	sendReport(t, s, "allow", "spam", "").Has(t, 303)
	ada.Edit(t, "warn", `{"url": "https://example.org/allow"}`)
	switched := ada.Create(t, `{"url": "https://example.org/slow/allow"}`)
	<-asked
	ada.Edit(t, switched.Code, `{"url": "https://example.org/undecided"}`)
	close(release)
	equal(t, "a report is left to a person", answered(links["allow"]), "open 302")
	equal(t, "a warning stays", answered(links["warn"]), "decided 200")
	equal(t, "an answer about an earlier destination", answered(switched), "open 403")
}
