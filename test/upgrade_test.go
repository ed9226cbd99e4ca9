package test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// lost names the first part of an old answer that a new one lacks or has changed. New fields are fine.
func lost(path string, old, now any) string {
	// A day's count starts again at midnight.
	if strings.HasSuffix(path, "_per_day.used") {
		return ""
	}
	switch old := old.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range old {
			if _, kept := fields[name]; !kept {
				return path + "." + name
			}
			if where := lost(path+"."+name, value, fields[name]); where != "" {
				return where
			}
		}
	case []any:
		items, isList := now.([]any)
		if path == "/audit.items" {
			// The log goes on, newest first.
			items = items[max(0, len(items)-len(old)):]
		}
		if !isList || len(items) != len(old) {
			return path
		}
		for i := range old {
			if where := lost(fmt.Sprint(path, ".", i), old[i], items[i]); where != "" {
				return where
			}
		}
	default:
		if old != now {
			return path
		}
	}
	return ""
}

// testdata/make-release-folder makes the archives.
func TestAReleasedFolderOpensWhole(t *testing.T) {
	t.Run("format 1", func(t *testing.T) {
		usePlainLinks(t, serveReleased(t, unpackReleased(t, "format-1.tar.gz")))
	})
	t.Run("format 3", func(t *testing.T) {
		folder := unpackReleased(t, "format-3.tar.gz")
		s := serveReleased(t, folder, asReleased)
		resumeWebhook(t, s, folder)
		usePlainLinks(t, s)
		useSmartLinks(t, s)
		useDomainsAndLimits(t, s)
		importBesideOldClicks(t, s)
	})
	for _, format := range []string{"4", "5"} {
		t.Run("format "+format, func(t *testing.T) {
			folder := unpackReleased(t, "format-"+format+".tar.gz")
			s := serveReleased(t, folder, asReleased)
			usePagesAndVerdicts(t, s, folder)
			usePlainLinks(t, s)
			useSmartLinks(t, s)
			useDomainsAndLimits(t, s)
		})
	}
	t.Run("format 5, from its backups", func(t *testing.T) {
		folder := unpackReleased(t, "format-5.tar.gz")
		data := filepath.Join(folder, "restored")
		mustOperate(t, "free again", "restore", filepath.Join(folder, "backups"), "--data", data)
		s := serveData(t, data)
		usePagesAndVerdicts(t, s, folder)
		s.Visit(t, "/old").LeadsTo(t, "https://example.com/a?x=%7e#b")
		if counted, stored := s.Get(t, "smart").Clicks, s.Stats(t, "code=smart").Clicks; counted != 1 || stored != 1 {
			t.Errorf("one click is counted as %d and stored as %d", counted, stored)
		}
	})
	t.Run("format 4, from another region", func(t *testing.T) {
		network, folder := servers.NewNetwork(t, 2), unpackReleased(t, "format-4.tar.gz")
		serveReleased(t, folder, asReleased, apitest.InRegion(network, 1))
		s := apitest.Start(t, "", apitest.InRegion(network, 2), func(s *config.Settings) { s.BaseURL = "https://go.example" })
		usePagesAndVerdicts(t, s, folder)
		s.Visit(t, "/old?a=1").LeadsTo(t, "https://example.com/a?x=%7e#b")
		s.Visit(t, "/twice").Has(t, http.StatusFound)
		s.Visit(t, "/twice").Has(t, http.StatusGone)
		s.Visit(t, "/", "Host: acme.example").LeadsTo(t, "https://example.com/acme")
		s.Visit(t, "/.well-known/assetlinks.json", "Host: acme.example").Has(t, http.StatusOK)
		s.Visit(t, "/bad").Has(t, http.StatusForbidden)
		check := apitest.Decode[struct{ Summary client.RegionCheck }](t, s.Call(t, "POST /regions/check?dry_run=true", ""), http.StatusOK)
		for _, found := range check.Summary.Regions {
			if found.Records == 0 || found.DifferingRows != 0 || found.Error != "" {
				t.Errorf("the check found %+v", found)
			}
		}
	})
}

func usePagesAndVerdicts(t *testing.T, s *apitest.Server, folder string) {
	s.Visit(t, "/@main").Shows(t, http.StatusOK, "Klug")
	s.Visit(t, "/phish").Has(t, http.StatusForbidden)
	s.Visit(t, "/erased").Has(t, http.StatusGone)
	s.Visit(t, "/yourls-api.php?action=version&signature=0123456789").Has(t, http.StatusOK)
	share, err := os.ReadFile(filepath.Join(folder, "share.url"))
	check(t, err)
	s.Visit(t, strings.TrimPrefix(strings.TrimSpace(string(share)), "https://go.example")).Has(t, http.StatusOK)
}

func asReleased(s *config.Settings) {
	// The feed's file is not in the archive, so only its saved list can block.
	s.BlocklistFeeds, s.AuditRetention = []string{"hosts"}, 0
	s.OutboundAllow = outbound.Ranges{netip.MustParsePrefix("127.0.0.1/32")}
}

func unpackReleased(t *testing.T, archive string) (folder string) {
	folder = t.TempDir()
	if output, err := exec.Command("tar", "-xzf", "testdata/"+archive, "-C", folder).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return folder
}

// serveReleased starts a server on an archive's folder, and compares its answers with those of the release.
func serveReleased(t *testing.T, folder string, adjust ...func(*config.Settings)) *apitest.Server {
	answers, err := os.ReadFile(filepath.Join(folder, "answers.tsv"))
	if err != nil || len(answers) == 0 {
		t.Fatalf("%d bytes of answers, %v", len(answers), err)
	}
	s := apitest.Start(t, "", append(adjust, func(s *config.Settings) {
		s.Data, s.BaseURL = filepath.Join(folder, "data"), "https://go.example"
	})...)
	eventually(t, "the recovery of the counters", func() (bool, error) { return s.Get(t, "old").Clicks >= 2, nil })
	for line := range strings.Lines(string(answers)) {
		path, body, _ := strings.Cut(line, "\t")
		var old any
		if err := json.Unmarshal([]byte(body), &old); err != nil {
			t.Fatal(err)
		}
		answer := s.Call(t, "GET "+path, "")
		if where := lost(path, old, apitest.Decode[any](t, answer, http.StatusOK)); where != "" {
			t.Errorf("%s differs:\nwas %sis  %s", where, body, answer.Body)
		}
	}
	return s
}

func importBesideOldClicks(t *testing.T, s *apitest.Server) {
	s.AwaitClicks(t)
	l := s.Get(t, "old")
	for range 2 {
		history, err := s.Statistics().BeginHistory(t.Context(), t.TempDir(), false)
		check(t, err)
		check(t, history.Add(l.ID, l.Space, domain.DefaultID, &source.Click{At: time.Unix(1e9, 0), UserAgent: browser}))
		_, _, err = history.Finish(t.Context())
		history.Close()
		check(t, err)
	}
	if counted, stored := s.Get(t, "old").Clicks, s.Stats(t, "code=old").Clicks; counted != l.Clicks+1 || stored != counted {
		t.Errorf("%d clicks and one more are counted as %d and stored as %d", l.Clicks, counted, stored)
	}
}

func usePlainLinks(t *testing.T, s *apitest.Server) {
	s.Visit(t, "/old?a=1").LeadsTo(t, "https://example.com/a?x=%7e#b")
	s.Visit(t, "/old", "Host: two.example").LeadsTo(t, "https://example.com/two")
	s.Visit(t, "/late").Has(t, http.StatusGone)
	s.Visit(t, "/gone").Has(t, http.StatusGone)
	s.Call(t, "POST /links", `{"url": "https://example.com/reused", "reuse": true, "expires_at": null}`).Has(t, http.StatusOK)
	s.Create(t, `{"url": "https://example.com/new", "domain": "two.example"}`)

	s.AwaitClicks(t)
	s.Edit(t, "old", `{"max_clicks": 4}`)
	s.Visit(t, "/old").Has(t, http.StatusFound)
	s.Visit(t, "/old").Has(t, http.StatusGone)
	if restored := apitest.Decode[client.Link](t, s.Call(t, "POST /links/old/restore", `{"revision": 1}`), http.StatusOK); restored.MaxClicks != nil ||
		restored.Title != "Grüße" || restored.ForwardQuery {
		t.Errorf("restored to %+v", restored)
	}
}

// resumeWebhook wants the queue that the release left, signed with the secret that it gave out.
func resumeWebhook(t *testing.T, s *apitest.Server, folder string) {
	secret, err := os.ReadFile(filepath.Join(folder, "webhook.secret"))
	check(t, err)
	verifier, err := standardwebhooks.NewWebhook(strings.TrimSpace(string(secret)))
	check(t, err)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A part of it fails the signature.
		if err := verifier.Verify(body, r.Header); err != nil {
			t.Errorf("%s: %v", body, err)
		}
	}))
	defer receiver.Close()
	s.Call(t, "PATCH /webhooks/1", apitest.JSON(`{"url": %s, "paused": false}`, receiver.URL)).Has(t, http.StatusOK)
	eventually(t, "the five deliveries", func() (bool, error) {
		return len(apitest.All[client.Delivery](t, s, "/webhooks/1/deliveries?status=delivered")) == 5, nil
	})
	s.Call(t, "DELETE /webhooks/1", "").Has(t, http.StatusNoContent)
}

func useSmartLinks(t *testing.T, s *apitest.Server) {
	for agent, want := range map[string]string{
		browser: "https://example.com/vb/x",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Version/17.5 Mobile/15E148 Safari/604.1": "https://example.com/ios/x",
	} {
		if answer := s.Visit(t, "/smart/x", "User-Agent: "+agent); answer.Status != http.StatusTemporaryRedirect || answer.Header.Get("Location") != want {
			t.Errorf("%v; want a 307 to %s", answer, want)
		}
	}
	s.Send(t, http.MethodPost, "/locked", strings.NewReader("password=open+sesame"), "Content-Type: application/x-www-form-urlencoded").
		Has(t, http.StatusSeeOther)
	s.Visit(t, "/twice").Has(t, http.StatusFound)
	s.Visit(t, "/twice").Has(t, http.StatusGone)
	s.Visit(t, "/summer").Has(t, http.StatusNotFound)
	s.Call(t, "POST /links/summer/restore", `{"revision": 1}`).Has(t, http.StatusOK)
	s.Visit(t, "/summer").LeadsTo(t, "https://example.com/summer")
}

func useDomainsAndLimits(t *testing.T, s *apitest.Server) {
	s.Visit(t, "/own", "Host: acme.example").LeadsTo(t, "https://example.com/own")
	s.Visit(t, "/", "Host: acme.example").LeadsTo(t, "https://example.com/acme")
	s.Visit(t, "/.well-known/assetlinks.json", "Host: acme.example").Has(t, http.StatusOK)
	s.Create(t, `{"url": "https://fed.example/fine/a", "space": "acme"}`)
	s.Call(t, "POST /links", `{"url": "https://example.com", "space": "acme"}`).Refuses(t, http.StatusForbidden, "quota_exceeded")
	s.Visit(t, "/bad").Has(t, http.StatusForbidden)
	for _, blocked := range []string{"https://fed.example/", "https://example.com/a.exe"} {
		s.Call(t, "POST /links", apitest.JSON(`{"url": %s}`, blocked)).Refuses(t, http.StatusUnprocessableEntity, "blocked")
	}
	if next := apitest.Decode[struct{ IDs []int64 }](t, s.Call(t, "POST /sequences/orders/next", `{"count": 1}`), http.StatusOK); next.IDs[0] <= 5 {
		t.Errorf("the ID %d was given out before", next.IDs[0])
	}
}
