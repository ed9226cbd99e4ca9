package integrity_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func refuses(t *testing.T, folder, mention string) {
	t.Helper()
	if status, _, stderr := jaunt(t, "check", "--data", folder); status != 1 || !strings.Contains(stderr, mention) {
		t.Errorf("the check ended with %d and %q; want 1 and %q", status, stderr, mention)
	}
}

func TestReleasedFoldersAreWhole(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	archives, _ := filepath.Glob(filepath.Join(testkit.Root(t), "test", "testdata", "format-*.tar.gz"))
	if len(archives) == 0 {
		t.Fatal("there is no released folder")
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			folder := t.TempDir()
			must(t, exec.Command("tar", "-xzf", archive, "-C", folder).Run())
			data := filepath.Join(folder, "data")
			if strings.Contains(archive, "format-1.") {
				refuses(t, data, "from an earlier release")
				shared, err := store.Open(t.Context(), store.Options{Path: filepath.Join(data, "jaunt.db")})
				must(t, err)
				must(t, shared.Close())
				if _, stdout, _ := jaunt(t, "check", "--data", data); !strings.Contains(stdout, "clicks.duckdb is from an earlier release") {
					t.Errorf("the check of older clicks said %s", stdout)
				}
			}
			s := apitest.Start(t, "", func(s *config.Settings) { s.Data, s.BaseURL = data, "https://go.example" })
			finds(t, check(t, s))
			s.Stop()
			finds(t, check(t, s))
		})
	}
}

// garble changes a file wherever it holds a text.
func garble(t *testing.T, path, text string, times int) {
	t.Helper()
	content, err := os.ReadFile(path)
	if must(t, err); !bytes.Contains(content, []byte(text)) {
		t.Fatalf("%s does not hold %q", path, text)
	}
	must(t, os.WriteFile(path, bytes.Replace(content, []byte(text), []byte(strings.ToUpper(text)), times), 0o600))
}

func TestDamagedFiles(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	s.Create(t, `{"url": "https://example.com/", "code": "poster", "external_id": "recipient"}`)
	s.Visit(t, "/poster", "Referer: https://referrer.example/")
	s.Stop()
	if status, stdout, stderr := jaunt(t, "check", "--data", s.Data); status != 0 || stdout != "" || stderr != "All is whole.\n" {
		t.Errorf("the check ended with %d: %s%s", status, stdout, stderr)
	}

	garble(t, filepath.Join(s.Data, "clicks.duckdb"), "referrer.example", -1)
	if r := check(t, s); r.Remaining == 0 || !strings.Contains(r.Findings[0].Detail, "checksum") {
		t.Errorf("the check found %+v", r.Findings)
	}
	must(t, os.Remove(filepath.Join(s.Data, "clicks.duckdb")))

	db := records(t, s, "")
	db.run("DELETE FROM link_marks", "VACUUM")
	must(t, db.Close())
	garble(t, filepath.Join(s.Data, "jaunt.db"), "recipient", 1)
	status, stdout, _ := jaunt(t, "check", "--data", s.Data)
	for _, line := range []string{"damaged database_damaged: ", "links_by_external_id", "repairable index_missing: link 1", "clicks.duckdb is missing"} {
		if status != 1 || !strings.Contains(stdout, line) {
			t.Errorf("the check ended with %d, and without %q: %s", status, line, stdout)
		}
	}

	must(t, os.WriteFile(filepath.Join(s.Data, "jaunt.db"), bytes.Repeat([]byte("noise"), 1000), 0o600))
	refuses(t, s.Data, "jaunt.db is damaged")
	must(t, os.Remove(filepath.Join(s.Data, "jaunt.db")))
	refuses(t, s.Data, "jaunt.db is missing")
	refuses(t, t.TempDir(), "no server has used the folder")
	refuses(t, filepath.Join(s.Data, "absent"), "there is no data folder")
}
