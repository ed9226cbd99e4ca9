package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

// lost names the first part of an old answer that a new one lacks or has changed. New fields are fine.
func lost(path string, old, now any) string {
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

// testdata/make-release-folder makes the archive.
func TestAReleasedFolderOpensWhole(t *testing.T) {
	folder := t.TempDir()
	if output, err := exec.Command("tar", "-xzf", "testdata/format-1.tar.gz", "-C", folder).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	answers, err := os.ReadFile(filepath.Join(folder, "answers.tsv"))
	if err != nil || len(answers) == 0 {
		t.Fatalf("%d bytes of answers, %v", len(answers), err)
	}
	s := apitest.Start(t, "", func(s *config.Settings) { s.Data, s.BaseURL = filepath.Join(folder, "data"), "https://go.example" })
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
