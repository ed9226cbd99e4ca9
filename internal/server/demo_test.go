package server_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestDemo(t *testing.T) {
	temporary := t.TempDir()
	var unused string
	t.Run("serving", func(t *testing.T) {
		unused = filepath.Join(t.TempDir(), "data")
		t.Setenv("TMPDIR", temporary)
		s := apitest.Start(t, "", func(c *config.Settings) { c.Demo, c.Data = true, unused })
		if _, err := os.Stat(unused); !os.IsNotExist(err) {
			t.Errorf("the data folder was touched: %v", err)
		}
		if folders, _ := filepath.Glob(filepath.Join(temporary, "jaunt-demo-*", "jaunt.db")); len(folders) != 1 {
			t.Errorf("the demo's databases: %v", folders)
		}
		for _, space := range apitest.All[struct{ Name string }](t, s, "/spaces?limit=10") {
			if !strings.HasPrefix(space.Name, "Sample") {
				t.Errorf("the space %q is not marked", space.Name)
			}
		}
		for _, list := range []string{
			"/links?dead=true", "/links?expiring=true", "/links?status=paused", "/links?status=expired", "/links?domain=go.example.com&tag=video",
			"/links?space=sample-docs&q=中文", "/review/items?limit=10", "/webhooks?limit=10",
		} {
			if found := apitest.All[struct{}](t, s, list); len(found) != 1 {
				t.Errorf("%s has %d items, want 1", list, len(found))
			}
		}
		for query, least := range map[string]int{"day": 90, "country": 25, "device": 3, "referrer": 10, "utm_campaign": 10, "variant&code=join": 2} {
			if rows := apitest.Read[struct{ Rows []struct{} }](t, s, "/stats?group_by="+query).Rows; len(rows) < least {
				t.Errorf("by %s there are %d rows, want at least %d", query, len(rows), least)
			}
		}
		if dropped := apitest.Read[struct{ Clicks struct{ Dropped int } }](t, s, "/status").Clicks.Dropped; dropped > 0 {
			t.Errorf("%d clicks were dropped", dropped)
		}
		s.Visit(t, "/stores").Has(t, http.StatusFound)
	})
	if left, _ := filepath.Glob(filepath.Join(temporary, "jaunt-demo-*")); len(left) > 0 {
		t.Errorf("the stop left %v", left)
	}
}
