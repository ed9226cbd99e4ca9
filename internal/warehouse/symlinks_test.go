package warehouse

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
)

func TestAnAbsentDiskIsWaitedForAndNotReplaced(t *testing.T) {
	dir, disk, journal := t.TempDir(), t.TempDir(), uuid.NewString()
	link, target := filepath.Join(dir, "clicks.duckdb"), filepath.Join(disk, "clicks")
	must(t, errors.Join(os.WriteFile(target, nil, 0o600), os.Symlink(target, link)))
	d := openIn(t, dir)
	if _, err := os.Readlink(link); err != nil {
		t.Fatalf("a link to an empty file was replaced: %v", err)
	}
	must(t, d.Append(t.Context(), batchOf(journal, 0, 10)))

	d.discard(d.engine, errors.New("input/output error"))
	must(t, os.Rename(disk, disk+".away"))
	if err := d.Append(t.Context(), batchOf(journal, 10, 30)); !fault.Is(err, fault.Unavailable) {
		t.Errorf("without the disk, storing clicks gave %v", err)
	}
	must(t, os.Rename(disk+".away", disk))
	d.reopenedAt = d.reopenedAt.Add(-reopenEvery)
	must(t, d.Append(t.Context(), batchOf(journal, 10, 30)))
	expectClicks(t, d, click.Country, 30)
}

func TestAFileThatWasMovedFromItsLogIsNotFrozen(t *testing.T) {
	d, target := openIn(t, t.TempDir()), filepath.Join(t.TempDir(), "clicks")
	must(t, d.Append(t.Context(), batchOf(uuid.NewString(), 0, 10)))
	must(t, errors.Join(os.Rename(d.options.Path, target), os.Symlink(target, d.options.Path)))
	if _, _, err := d.Freeze(t.Context()); err == nil || !strings.Contains(err.Error(), "no longer where it was opened") {
		t.Errorf("got %v", err)
	}
}
