package test

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/upgrade"
	"github.com/jaunt/jaunt/internal/upgrade/rollback"
	"github.com/jaunt/jaunt/internal/warehouse"
)

func hashFolder(t *testing.T, folder string) map[string][sha256.Size]byte {
	t.Helper()
	sums := map[string][sha256.Size]byte{}
	check(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && !entry.IsDir() {
			content, err = os.ReadFile(filepath.Join(folder, name))
		}
		sums[name] = sha256.Sum256(content)
		return err
	}))
	return sums
}

func leavesUntouched(t *testing.T, folder string, work func()) {
	t.Helper()
	before := hashFolder(t, folder)
	work()
	after := hashFolder(t, folder)
	for _, name := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		if before[name] != after[name] {
			t.Errorf("%s was changed, made or removed", name)
		}
	}
}

func releasedData(t *testing.T, format int) string {
	return filepath.Join(unpackReleased(t, fmt.Sprintf("format-%d.tar.gz", format)), "data")
}

func serveData(t *testing.T, data string) *apitest.Server {
	return apitest.Start(t, "", func(s *config.Settings) { s.Data, s.BaseURL = data, "https://go.example" })
}

func formatsOf(t *testing.T, folder string) (formats [2]int) {
	t.Helper()
	var err error
	formats[0], err = store.FormatOf(t.Context(), datadir.At(folder).Records())
	check(t, err)
	formats[1], err = warehouse.FormatOf(t.Context(), datadir.At(folder).Warehouse())
	check(t, err)
	return formats
}

// prepareUpgrade is a start that dies before it migrates anything.
func prepareUpgrade(t *testing.T, data string) {
	t.Helper()
	dir, err := datadir.Open(data)
	check(t, err)
	defer dir.Close()
	check(t, upgrade.Prepare(t.Context(), dir, upgrade.Options{Log: slog.New(slog.DiscardHandler)}))
}

// execAndCrash leaves the statements in the database's log, as a killed server does.
func execAndCrash(t *testing.T, driver, path string, statements ...string) {
	t.Helper()
	db, err := sql.Open(driver, path)
	check(t, err)
	db.SetMaxOpenConns(1)
	for _, statement := range statements {
		_, err := db.ExecContext(t.Context(), statement)
		check(t, err)
	}
	paths, err := filepath.Glob(path + "*")
	check(t, err)
	contents := map[string][]byte{}
	for _, path := range paths {
		contents[path], err = os.ReadFile(path)
		check(t, err)
	}
	check(t, db.Close())
	for path, content := range contents {
		check(t, os.WriteFile(path, content, 0o600))
	}
}

func refusesToRollBack(t *testing.T, data, want string) {
	t.Helper()
	if _, err := upgrade.RollBack(t.Context(), data, false); err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("a rollback gave %v, want a failure about %q", err, want)
	}
}

func TestANewerFolderIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	const newerRecords = "INSERT INTO schema_versions (version_id, is_applied) VALUES (999, 1)"
	for name, makeNewer := range map[string]func(t *testing.T, dir *datadir.Dir){
		"records in their log": func(t *testing.T, dir *datadir.Dir) { execAndCrash(t, "sqlite3", dir.Records(), newerRecords) },
		"records in a log without its index": func(t *testing.T, dir *datadir.Dir) {
			execAndCrash(t, "sqlite3", dir.Records(), newerRecords)
			check(t, os.Remove(dir.Records()+"-shm"))
		},
		"records after a clean stop": func(t *testing.T, dir *datadir.Dir) {
			execAndCrash(t, "sqlite3", dir.Records(), newerRecords, "PRAGMA wal_checkpoint(TRUNCATE)")
			for _, path := range []string{dir.Records() + "-shm", dir.Records() + "-wal", filepath.Join(dir.Path(), "jaunt.lock")} {
				check(t, os.Remove(path))
			}
		},
		"clicks": func(t *testing.T, dir *datadir.Dir) {
			execAndCrash(t, "duckdb", dir.Warehouse(), "UPDATE schema_version SET version = 999")
		},
		"journal": func(t *testing.T, dir *datadir.Dir) {
			check(t, os.WriteFile(filepath.Join(dir.Journal(), "0000000002_99ed1d77-dba6-4c2c-81cc-5714ada47e95.v999"), nil, 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			data := releasedData(t, 4)
			makeNewer(t, datadir.At(data))
			leavesUntouched(t, data, func() {
				const refusal = "format 999, from a newer release"
				refusesToServe(t, refusal, process.Options{Data: data})
				refusesToMigrate(t, refusal, "--data", data, "--database", "postgres:///jaunt?host="+t.TempDir())
			})
		})
	}
}

func TestAKillBeforeTheLogsFirstPageLetsTheNextStartIn(t *testing.T) {
	t.Parallel()
	dir := datadir.At(releasedData(t, 4))
	execAndCrash(t, "sqlite3", dir.Records(), "PRAGMA wal_checkpoint(TRUNCATE)", "UPDATE links SET title = 'unsaved'")
	check(t, os.Truncate(dir.Records()+"-wal", 32))
	if got := formatsOf(t, dir.Path()); got[0] != 4 {
		t.Errorf("the formats are %v", got)
	}
}

func TestATornFirstPageLetsTheNextStartIn(t *testing.T) {
	t.Parallel()
	dir := datadir.At(t.TempDir())
	// Without syncs, the journal's header is whole from the start.
	execAndCrash(t, "sqlite3", dir.Records(), "PRAGMA synchronous = OFF", "BEGIN", "CREATE TABLE begun (x)")
	check(t, os.WriteFile(dir.Records(), make([]byte, 4096), 0o600))
	s := serveData(t, dir.Path())
	s.Visit(t, "/"+s.Create(t, `{"url": "https://example.com/"}`).Code).LeadsTo(t, "https://example.com/")
}

func TestATornWarehouseIsCopiedBeforeItsUpgrade(t *testing.T) {
	t.Parallel()
	data := releasedData(t, 1)
	dir := datadir.At(data)
	records, err := store.Open(t.Context(), store.Options{Path: dir.Records()})
	check(t, err)
	check(t, records.Close())
	execAndCrash(t, "duckdb", dir.Warehouse(), "INSERT INTO texts VALUES (4000000, 'torn')")
	log, err := os.ReadFile(dir.Warehouse() + ".wal")
	check(t, err)
	log[bytes.LastIndex(log, []byte("torn"))]++
	check(t, os.WriteFile(dir.Warehouse()+".wal", log, 0o600))

	checked := cloneFolder(t, data)
	if printed, said, _ := operate(t, "check", "--data", checked); !strings.Contains(printed, "a check does not upgrade it") || formatsOf(t, checked)[1] != 1 {
		t.Errorf("a check printed %q and said %q, and left the formats %v", printed, said, formatsOf(t, checked))
	}

	serveData(t, data).Stop()
	if got := formatsOf(t, dir.BeforeUpgrade()); got != [2]int{store.Format(), 1} {
		t.Errorf("the copy has the formats %v", got)
	}
}

func TestARollbackGivesNoCodeOrIDAgain(t *testing.T) {
	t.Parallel()
	for _, format := range []int{4, 1} {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) {
			if format == 1 {
				testkit.Slow(t)
			}
			data := releasedData(t, format)
			released := formatsOf(t, data)
			// The release had handed these back, and the newer one is about to use them.
			execAndCrash(t, "sqlite3", datadir.At(data).Records(),
				`UPDATE sequences SET returned = '[{"from":500,"to":502}]' WHERE name = 'jaunt.links'`)
			s := serveData(t, data)
			given := map[string]bool{}
			give := func() {
				for range 4 {
					for _, thing := range []string{
						s.Create(t, `{"url": "https://example.com/later"}`).Code, s.Call(t, "POST /sequences/later/next", "").Body,
					} {
						if given[thing] || strings.Contains(thing, "not_found") {
							t.Errorf("got %s, after %v", thing, given)
						}
						given[thing] = true
					}
				}
			}
			s.Call(t, "POST /sequences", `{"name": "later"}`).Has(t, http.StatusCreated)
			give()
			s.Create(t, `{"url": "https://example.com/poster", "code": "poster"}`)
			s.Edit(t, "old", `{"url": "https://example.com/edited"}`)
			s.Visit(t, "/poster").Has(t, http.StatusFound)
			refusesToRollBack(t, data, "stop its server first")
			s.Stop()
			// A link that has gone cold is no more and no less lost.
			execAndCrash(t, "sqlite3", datadir.At(data).Records(),
				"INSERT INTO cold_links SELECT * FROM links WHERE code IN ('poster', 'late')", "DELETE FROM links WHERE code IN ('poster', 'late')")

			leavesUntouched(t, data, func() { rollBack(t, data, "--dry-run") })
			report := rollBack(t, data)
			if links := (rollback.Loss{Kind: "links", Added: 5, Changed: 1}); !slices.Contains(report.Records, links) ||
				report.CustomCodes != 1 || report.Clicks == nil {
				t.Fatalf("the report is %+v", report)
			}
			// The release's own clicks count as later ones if this machine's clock is behind them.
			own, err := warehouse.ClicksSince(t.Context(), datadir.At(data).Warehouse(), report.CopiedAt)
			if lost := *report.Clicks; err != nil || lost < 1 || own == 0 && lost != 1 {
				t.Errorf("%d clicks are reported as lost, want 1: %v", lost, err)
			}
			if got := formatsOf(t, data); got != released || got[0] != format {
				t.Errorf("the formats are %v, and were %v", got, released)
			}
			refusesToRollBack(t, data, "holds no copy")

			s = serveData(t, data)
			s.Visit(t, "/old?a=1").LeadsTo(t, "https://example.com/a?x=%7e#b")
			s.Visit(t, "/poster").Has(t, http.StatusNotFound)
			give()
			serveData(t, report.Aside).Visit(t, "/poster").LeadsTo(t, "https://example.com/poster")
		})
	}
}

func TestSkippingLeavesAnEarlierFormatAsItIs(t *testing.T) {
	t.Parallel()
	data := releasedData(t, 4)
	mustOperate(t, "free again", "skip-ids", "--data", data, "--skip", "5000000")
	if got := formatsOf(t, data); got[0] != 4 {
		t.Errorf("the formats are %v", got)
	}
	if l := serveData(t, data).Create(t, `{"url": "https://example.com/"}`); l.ID < 5_000_000 {
		t.Errorf("the next link is %d", l.ID)
	}
}

func rollBack(t *testing.T, data string, args ...string) (report rollback.Report) {
	t.Helper()
	dependOnSource(t)
	command, err := process.Command(append([]string{"rollback", "--json", "--data", data}, args...)...)
	check(t, err)
	command.Stderr = t.Output()
	output, err := command.Output()
	check(t, err)
	check(t, json.Unmarshal(output, &report))
	return report
}

func TestAnInterruptedUpgradeKeepsItsCopy(t *testing.T) {
	t.Parallel()
	data := releasedData(t, 1)
	dir := datadir.At(data)
	// A start died while it copied.
	check(t, os.CopyFS(dir.BeforeUpgrade()+".partial", os.DirFS(dir.Journal())))
	refusesToRollBack(t, data, "holds no copy")
	prepareUpgrade(t, data)

	// The older release served on, so the next try needs a new copy.
	execAndCrash(t, "sqlite3", dir.Records(), "UPDATE links SET title = 'meanwhile'")
	prepareUpgrade(t, data)
	if report, err := upgrade.RollBack(t.Context(), data, true); err != nil || slices.ContainsFunc(report.Records, func(l rollback.Loss) bool { return l.Changed > 0 }) {
		t.Errorf("the copy is stale: %+v, %v", report, err)
	}

	// That try died long ago, between two versions of the records.
	manifest := filepath.Join(dir.BeforeUpgrade(), "upgrade.json")
	content, err := os.ReadFile(manifest)
	check(t, err)
	check(t, os.WriteFile(manifest, regexp.MustCompile(`"copied_at": "\d{4}`).ReplaceAll(content, []byte(`"copied_at": "2001`)), 0o600))
	execAndCrash(t, "sqlite3", dir.Records(), "INSERT INTO schema_versions (version_id, is_applied) VALUES (2, 1)")
	prepareUpgrade(t, data)
	execAndCrash(t, "sqlite3", dir.Records(), "DELETE FROM schema_versions WHERE version_id = 2")
	if got := formatsOf(t, dir.BeforeUpgrade()); got != [2]int{1, 1} {
		t.Fatalf("the copy has the formats %v", got)
	}

	// The next died between the records and the clicks.
	records, err := store.Open(t.Context(), store.Options{Path: dir.Records()})
	check(t, err)
	check(t, records.Close())
	if got := formatsOf(t, data); got != [2]int{store.Format(), 1} {
		t.Fatalf("the formats are %v", got)
	}
	serveData(t, data).Stop()
	rollBack(t, data)
	if got := formatsOf(t, data); got != [2]int{1, 1} {
		t.Errorf("the rollback led to the formats %v", got)
	}
}

func TestAnInterruptedRollbackGoesOn(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	data := releasedData(t, 1)
	dir, aside := datadir.At(data), filepath.Join(data, "rolled-back-test")
	journal := hashFolder(t, dir.Journal())
	serveData(t, data).Stop()
	// The journal has moved to another disk since.
	moved := filepath.Join(t.TempDir(), "journal")
	check(t, os.Rename(dir.Journal(), moved))
	check(t, os.Symlink(moved, dir.Journal()))

	parts := []string{"admin.key", "journal", "clicks.duckdb", "jaunt.db"}
	for _, part := range parts {
		check(t, os.MkdirAll(filepath.Join(aside, part), 0o700))
	}
	check(t, os.WriteFile(filepath.Join(dir.BeforeUpgrade(), "rollback.json"), fmt.Appendf(nil, `{"aside": %q}`, aside), 0o600))
	for _, part := range parts {
		refusesToRollBack(t, data, part+" is in the way")
		if _, err := upgrade.Admit(t.Context(), data, upgrade.Options{}); err == nil || !strings.Contains(err.Error(), "run jaunt rollback again") {
			t.Errorf("before %s is back, a start gives %v", part, err)
		}
		if format, err := store.FormatOf(t.Context(), dir.Records()); format != store.Format() {
			t.Errorf("before %s is back, the older release would find the format %d: %v", part, format, err)
		}
		check(t, os.Remove(filepath.Join(aside, part)))
	}
	check(t, os.Link(dir.Records(), filepath.Join(aside, "jaunt.db")))
	rollBack(t, data)
	if back, newer := formatsOf(t, data), formatsOf(t, aside); back != [2]int{1, 1} || newer != [2]int{store.Format(), warehouse.Format()} ||
		!maps.Equal(journal, hashFolder(t, dir.Journal())) {
		t.Errorf("the formats %v are back and %v aside, or the journal differs", back, newer)
	}
}

func TestAnUnsafeRollbackIsRefused(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	upgraded := releasedData(t, 4)
	serveData(t, upgraded).Stop()
	for want, spoil := range map[string]func(dir *datadir.Dir){
		"jaunt.db-wal is not as it was copied": func(dir *datadir.Dir) {
			check(t, os.Truncate(datadir.At(dir.BeforeUpgrade()).Records()+"-wal", 4096))
		},
		"after jaunt migrate":           func(dir *datadir.Dir) { check(t, os.Remove(dir.Records())) },
		"not the ones that were copied": func(dir *datadir.Dir) { execAndCrash(t, "sqlite3", dir.Records(), "DELETE FROM settings") },
		"missing from the copy":         func(dir *datadir.Dir) { check(t, os.RemoveAll(datadir.At(dir.BeforeUpgrade()).Journal())) },
		"cannot be compared":            func(dir *datadir.Dir) { execAndCrash(t, "sqlite3", dir.Records(), "DROP TABLE links") },
		"is a region's": func(dir *datadir.Dir) {
			execAndCrash(t, "sqlite3", dir.Records(), "REPLACE INTO region_state VALUES (1, 1, 0, 0, 1, '', '')")
		},
	} {
		data := filepath.Join(t.TempDir(), "data")
		check(t, os.CopyFS(data, os.DirFS(upgraded)))
		spoil(datadir.At(data))
		leavesUntouched(t, data, func() { refusesToRollBack(t, data, want) })
	}
}

func TestTheCopyGoesWhenItsTimeIsUp(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	data := releasedData(t, 4)
	kept := datadir.At(data).BeforeUpgrade()
	s := serveData(t, data)
	s.Restart(func(s *config.Settings) { s.UpgradeCopy = 0 })
	s.Stop()
	if got := formatsOf(t, kept); got[0] != 4 {
		t.Fatalf("the copy has the formats %v", got)
	}
	s.Restart(func(s *config.Settings) { s.UpgradeCopy = time.Millisecond })
	eventually(t, "the copy to go", func() (bool, error) {
		left, err := filepath.Glob(kept + "*")
		return len(left) == 0, err
	})
}
