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
		for _, log := range []string{path + "-wal", path + ".wal"} {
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
