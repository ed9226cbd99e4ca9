package test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

func TestDatabasesBehindSymbolicLinksAreBackedUpWholeOrMissed(t *testing.T) {
	t.Parallel()
	first, disk, place := start(t, process.Options{}), t.TempDir(), t.TempDir()
	check(t, first.Stop())
	data, databases := first.Data, []string{"jaunt.db", "clicks.duckdb"}
	for _, name := range databases {
		check(t, os.Rename(filepath.Join(data, name), filepath.Join(disk, name)))
		check(t, os.Symlink(filepath.Join(disk, name), filepath.Join(data, name)))
	}
	o := process.Options{Data: data, Key: first.Key}
	server := start(t, o)
	// These are only in the databases' logs.
	link := create(t, server, "https://example.com/")
	clickTimes(t, server, link, 0, 5)
	waitStored(t, server)

	backUp(t, place, data)
	wantClicks(t, restored(t, place, o), link.Code, 5)
	check(t, os.Rename(disk, disk+".away"))
	if _, _, err := operate(t, "backup", place, "--data", data); err == nil {
		t.Error("a backup succeeded while the warehouse's log could not be found")
	}
	check(t, os.Rename(disk+".away", disk))
	server.Kill()
	backUp(t, place, data)
	wantClicks(t, restored(t, place, o), link.Code, 5)

	check(t, os.Rename(filepath.Join(disk, "jaunt.db-wal"), filepath.Join(data, "jaunt.db-wal")))
	refusesToServe(t, "jaunt.db-wal was left behind", o)
	check(t, os.Rename(filepath.Join(data, "jaunt.db-wal"), filepath.Join(disk, "jaunt.db-wal")))

	const missed = " is a symbolic link to "
	check(t, os.Symlink(filepath.Join(disk, "archive"), filepath.Join(data, "archive")))
	refusesToOperate(t, "archive"+missed, "backup", place, "--data", data)
	for _, name := range databases {
		check(t, os.Remove(filepath.Join(disk, name)))
		refusesToServe(t, name+missed, o)
		refusesToOperate(t, name+missed, "backup", place, "--data", data)
	}
}
