package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// PutAside moves files that no server may use again into a new folder, in order, and returns that.
func (d *Dir) PutAside(paths []string) (folder string, err error) {
	for _, path := range paths {
		// A database that was closed cleanly has no log, and one that has must not be parted from it.
		for _, log := range []string{Target(path) + "-wal", Target(path) + ".wal"} {
			if _, err := os.Stat(log); err == nil {
				return "", fmt.Errorf("%s is still there, so another program may have the database open; close that and try again", log)
			}
		}
	}
	if folder, err = os.MkdirTemp(d.path, "migrated-"); err != nil {
		return "", err
	}
	for _, path := range paths {
		if err := os.Rename(path, filepath.Join(folder, filepath.Base(path))); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return folder, errors.Join(SyncFolder(folder), SyncFolder(d.path))
}

// MigrationPath is the file that names the folder's DuckDB while that is being copied.
func (d *Dir) MigrationPath() string { return filepath.Join(d.path, "migration") }

// Migration makes that name, unless an earlier try has.
func (d *Dir) Migration() (string, error) { return nameIn(d.MigrationPath()) }

// Copy is the token of the last copy of the records that was verified, or empty.
func (d *Dir) Copy() (string, error) { return readLine(filepath.Join(d.path, "copy")) }

func (d *Dir) SaveCopy(token string) error { return WriteLine(filepath.Join(d.path, "copy"), token) }
