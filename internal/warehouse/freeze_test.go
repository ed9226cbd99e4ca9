package warehouse

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/click"
)

func TestAFrozenWarehouseIsCopiedAsItWas(t *testing.T) {
	openAt := func(path string) *DuckDB {
		d, err := OpenDuckDB(t.Context(), DuckDBOptions{Path: path, MemoryBytes: minMemoryBytes})
		must(t, err)
		t.Cleanup(func() { _ = d.Close() })
		return d
	}
	const journal = "00000000-0000-4000-8000-000000000001"
	// This is more than the log may usually hold.
	const flood = "INSERT INTO warehouse.texts SELECT 1000000 + i, repeat(md5(i::VARCHAR), 30) FROM range(20000) t(i)"
	dir := t.TempDir()
	d := openAt(filepath.Join(dir, "live"))
	must(t, d.Append(t.Context(), batchOf(journal, 0, 10)))
	d.mustRun(t, "CHECKPOINT warehouse")
	must(t, d.Append(t.Context(), batchOf(journal, 10, 30)))

	copyTo, thaw, err := d.Freeze(t.Context())
	must(t, err)
	must(t, d.Append(t.Context(), batchOf(journal, 30, 70)))
	d.mustRun(t, flood)
	must(t, copyTo(t.Context(), filepath.Join(dir, "copy")))
	expectClicks(t, openAt(filepath.Join(dir, "copy")), click.Country, 30)

	thaw()
	must(t, d.Append(t.Context(), batchOf(journal, 70, 71)))
	if log, err := os.Stat(filepath.Join(dir, "live.wal")); err == nil && log.Size() > checkpointBytes(d.options) {
		t.Errorf("no checkpoint follows the thaw, and the log has %d bytes", log.Size())
	}

	copyTo, thaw, err = d.Freeze(t.Context())
	must(t, err)
	defer thaw()
	d.mustRun(t, flood+"; CHECKPOINT warehouse")
	if err := copyTo(t.Context(), filepath.Join(dir, "torn")); err == nil || !strings.Contains(err.Error(), "rewritten") {
		t.Errorf("a copy across a checkpoint gives %v", err)
	}
}
