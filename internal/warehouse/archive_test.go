package warehouse

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
)

func TestArchivingKeepsEachClickOnceThroughCrashes(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "it's [a]=*")
	d := openIn(t, dir)
	d.mustRun(t, "INSERT INTO warehouse.texts VALUES (1, 'one'), (2, 'two'), (3, 'unused')")
	// Two links have 24 clicks each on each of the first three days of 1970.
	d.fill(t, 144, "n * 1800000000", "1 + n % 2", "hash(n)")
	cutoff := time.Unix(0, 0).Add(60 * time.Hour)
	expect := func(clicks int64, files, rowsInFiles string) {
		t.Helper()
		must(t, d.Close())
		d = openIn(t, dir)
		totals, err := d.Totals(t.Context(), click.Filter{SpaceID: 1})
		if must(t, errors.Join(err, d.SettleArchives(t.Context()))); totals.Clicks+totals.Bots != clicks {
			t.Errorf("the totals are %+v, want %d in all", totals, clicks)
		}
		paths, err := d.archiveFiles("")
		must(t, err)
		var names, counts []string
		for _, path := range paths {
			names = append(names, strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), "clicks-1970-01-"), ".parquet"))
			counts = append(counts, selectTexts(t, d, "SELECT count(*) FROM "+quoted(literalPath.Replace(path)))...)
		}
		if strings.Join(names, " ") != files || strings.Join(counts, " ") != rowsInFiles {
			t.Errorf("the archives %v have %v clicks, want %s with %s", names, counts, files, rowsInFiles)
		}
	}
	archive := func(want bool) {
		t.Helper()
		if moved, err := d.ArchiveDay(t.Context(), cutoff, namesOf); err != nil || moved != want {
			t.Fatalf("moved %v with %v", moved, err)
		}
	}

	// The move stops after the file and the summaries are written, but before the commit.
	d.mustRun(t, "ALTER TABLE warehouse.archives ADD COLUMN obstacle INTEGER")
	_, err := d.draftDay(t.Context(), cutoff, namesOf)
	if drafts, _ := d.archiveFiles(draftSuffix); err == nil || len(drafts) != 1 {
		t.Fatalf("got %v and the drafts %v", err, drafts)
	}
	d.mustRun(t, "ALTER TABLE warehouse.archives DROP COLUMN obstacle")
	expect(144, "", "")

	// It stops after the commit, before the file has its name.
	_, err = d.draftDay(t.Context(), cutoff, namesOf)
	must(t, err)
	expect(144, "01.1", "48")

	archive(true)
	archive(false)
	must(t, d.Append(t.Context(), batchOf(uuid.NewString(), 0, 5)))
	archive(true)
	expect(149, "01.1 01.2 02.1", "48 5 48")

	// The archive is on a disk that is away for a while.
	folder, disk := d.options.Archive, filepath.Join(t.TempDir(), "disk")
	must(t, errors.Join(os.Rename(folder, disk+".away"), os.Symlink(disk, folder), d.BeginErasure(t.Context(), 2)))
	if err := d.FinishErasure(t.Context(), 2); !fault.Is(err, fault.Unavailable) {
		t.Errorf("an erasure that cannot reach the archive gave %v", err)
	}
	must(t, errors.Join(os.Rename(disk+".away", disk), d.FinishErasure(t.Context(), 2), d.SweepTexts(t.Context())))
	expect(77, "01.1 01.2 02.1", "24 5 24")
	removeErased(t, d)
	expect(77, "01.1 01.2 02.1", "24 5 24")
	if got := selectTexts(t, d, "SELECT count(*) FROM warehouse.clicks"); got[0] != "24" {
		t.Errorf("the table has %s clicks, want 24", got[0])
	}
	if got := selectTexts(t, d, "SELECT text FROM warehouse.texts ORDER BY id"); strings.Join(got, ",") != ",one,two" {
		t.Errorf("the texts %q are left", got)
	}
	if unfinished, unswept, err := d.Erasures(t.Context()); err != nil || unswept || unfinished != nil {
		t.Errorf("erasures are left: %v, %v, %v", unfinished, unswept, err)
	}
}

func TestAWriterDoesNotReferToSweptTexts(t *testing.T) {
	d, journal := openIn(t, t.TempDir()), uuid.NewString()
	must(t, d.Append(t.Context(), batchOf(journal, 0, 10)))
	must(t, d.BeginErasure(t.Context(), 0))
	removeErased(t, d)
	must(t, d.Append(t.Context(), batchOf(journal, 10, 13)))
	expectClicks(t, d, click.Country, 3)
}

func TestClicksAfterAnErasureStay(t *testing.T) {
	d, journal := openIn(t, t.TempDir()), uuid.NewString()
	must(t, errors.Join(d.Append(t.Context(), batchOf(journal, 0, 10)), d.BeginErasure(t.Context(), 0),
		d.Append(t.Context(), batchOf(journal, 10, 13)), d.Append(t.Context(), batchOf(uuid.NewString(), 0, 2))))
	d.mustRun(t, "INSERT INTO warehouse.erasures SELECT range, "+quoted(journal)+", 99, true FROM range(1, 1200)")
	for range 2 {
		expectClicks(t, d, click.Country, 5)
		if count, err := d.CountSinceErasure(t.Context(), 0); err != nil || count.Clicks != 5 {
			t.Errorf("got %+v and %v", count, err)
		}
		removeErased(t, d)
	}
}

func removeErased(t *testing.T, d *DuckDB) {
	t.Helper()
	for more := true; more; {
		var err error
		more, err = d.RemoveErased(t.Context())
		must(t, err)
	}
	must(t, d.SweepTexts(t.Context()))
}

func TestAFileOfTheFirstSchemaOpensWhole(t *testing.T) {
	dir := t.TempDir()
	released, err := os.ReadFile("testdata/schema_1.sql")
	must(t, err)
	db, err := sql.Open("duckdb", filepath.Join(dir, "clicks.duckdb"))
	must(t, err)
	_, err = db.ExecContext(t.Context(), string(released))
	must(t, errors.Join(err, db.Close()))

	const journal = "00000000-0000-4000-8000-000000000001"
	d := openIn(t, dir)
	must(t, errors.Join(d.Append(t.Context(), batchOf(journal, 0, 10)), d.Close()))
	d = openIn(t, dir)
	expectClicks(t, d, click.Country, 4)
	if moved, err := d.ArchiveDay(t.Context(), time.Now(), namesOf); err != nil || !moved {
		t.Errorf("moved %v with %v", moved, err)
	}
	if totals, err := d.Totals(t.Context(), click.Filter{SpaceID: 1}); err != nil || totals.Clicks != 4 {
		t.Errorf("got %+v and %v", totals, err)
	}
}
