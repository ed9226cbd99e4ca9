package store_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/store"
)

func openSQLite(t *testing.T, path string) *store.Store {
	t.Helper()
	s := must(store.Open(t.Context(), store.Options{Path: path}))
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

// Killing a process leaves the kernel's cache intact, so only these settings stand for a loss of power.
func TestSQLiteSyncsEveryCommit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd ?#%41 name.db")
	s := openSQLite(t, path)
	for pragma, want := range map[string]string{"synchronous": "2", "journal_mode": "wal", "page_size": "1024"} {
		if got := must(s.WriterSetting("PRAGMA " + pragma)); got != want {
			t.Errorf("%s is %s, not %s", pragma, got, want)
		}
	}
	if info := must(os.Stat(path + "-wal")); info.Size() == 0 || info.Mode().Perm() != 0o600 {
		t.Errorf("the log has %d bytes and mode %v", info.Size(), info.Mode())
	}
}

func TestAFullSQLiteFileRefusesWritesUntilThereIsRoom(t *testing.T) {
	s := openSQLite(t, filepath.Join(t.TempDir(), "jaunt.db"))
	check(t, s.Write(t.Context(), adding(sample(1))))
	large := sample(2)
	large.Title = strings.Repeat("x", 1<<16)

	must(s.WriterSetting("PRAGMA max_page_count = 1"))
	if err := s.Write(t.Context(), adding(large)); !fault.Is(err, fault.Unavailable) || fault.From(err).Code != "disk_full" {
		t.Fatalf("got %v", err)
	}
	if !has(t, s, "c1") || has(t, s, "c2") {
		t.Error("reads should go on, without the refused link")
	}
	must(s.WriterSetting("PRAGMA max_page_count = 100000"))
	check(t, s.Write(t.Context(), adding(large)))
	if changes := must(s.Changes(t.Context(), s.Lane(), 0)); len(changes) != 2 || changes[1].Number != 2 {
		t.Errorf("the refused write left a gap: %+v", changes)
	}
}

func TestListsByAgeNeitherScanNorSort(t *testing.T) {
	s := openSQLite(t, filepath.Join(t.TempDir(), "jaunt.db"))
	for _, c := range []struct {
		by    link.Index
		index string
	}{
		{link.Index{}, "links_by_age"}, {link.Index{Tag: "a"}, "PRIMARY KEY (space_id=? AND tag=?)"},
		{link.Index{ExternalID: "x"}, "links_by_external_id"}, {link.Index{Tag: "a", ExternalID: "x"}, "links_by_external_id"},
		{link.Index{Mark: 1}, "PRIMARY KEY (space_id=? AND mark=?)"}, {link.Index{ExpiredAt: epoch}, "links_by_expiry"},
		{link.Index{ExpiringAt: epoch}, "t USING PRIMARY KEY (space_id=?)"},
	} {
		plan := must(s.SQLitePlan(s.LinkSelection(1, c.by)))
		if !strings.Contains(plan, c.index) || strings.Contains(plan, "SCAN") || strings.Contains(plan, "TEMP") {
			t.Errorf("%+v:\n%s", c, plan)
		}
	}
}

func TestAFileThatIsNoDatabaseIsLeftAlone(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "jaunt.db"), strings.Repeat("not a database ", 100)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	if _, err := store.Open(t.Context(), store.Options{Path: path}); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
	if string(must(os.ReadFile(path))) != content {
		t.Error("the file changed")
	}
}
