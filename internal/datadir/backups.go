package datadir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	// LostAndFound is at the top of many an empty disk.
	LostAndFound = "lost+found"
	// While restoringFile is there, nothing but another restore opens the folder.
	restoringFile = "restoring"
)

// Stage is the folder where a snapshot waits for its backup.
func (d *Dir) Stage() string { return filepath.Join(d.path, "backup.scratch") }

// Marks are the paths of the small files that belong with the databases.
func (d *Dir) Marks() []string {
	return []string{d.AdminKeyPath(), filepath.Join(d.path, "installation"), d.NodePath()}
}

// Databases are SQLite's and DuckDB's files, with the logs that a crash may leave. It maps the path that each has in a
// folder without symbolic links to where it is.
func (d *Dir) Databases() map[string]string {
	files := map[string]string{}
	for path, suffixes := range map[string][]string{d.Records(): {"", "-wal"}, d.Warehouse(): {"", ".wal", ".wal.checkpoint", ".wal.recovery"}} {
		for _, suffix := range suffixes {
			files[path+suffix] = Target(path) + suffix
		}
	}
	return files
}

// CopyStart writes the first bytes of a file to a new one, which it does not sync.
func CopyStart(ctx context.Context, from *os.File, size int64, path string) error {
	if _, err := from.Seek(0, io.SeekStart); err != nil {
		return err
	}
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	const stretch = 32 << 20
	for ; size > 0 && err == nil; size -= stretch {
		_, err = io.CopyN(to, from, min(size, stretch))
		err = errors.Join(err, ctx.Err())
	}
	return errors.Join(err, to.Close())
}

func refuseHalfRestored(path string) error {
	if _, err := os.Stat(filepath.Join(path, restoringFile)); err == nil {
		return fmt.Errorf("a restore into the data folder %s has not finished; run jaunt restore again", path)
	}
	return nil
}

// CheckVacant refuses a folder that holds anything, unless an interrupted restore has left that.
func CheckVacant(path string) error {
	names, err := occupants(path)
	if err == nil && len(names) > 0 && refuseHalfRestored(path) == nil {
		return fmt.Errorf("the folder %s is not empty, and a restore overwrites nothing; name a new one with --data", path)
	}
	return cmp.Or(err, refuseRoot(path))
}

func occupants(path string) (names []string, err error) {
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if !slices.Contains([]string{lockFile, LostAndFound, restoringFile}, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// BeginRestore gives a vacant folder, which Open refuses until FinishRestore.
func BeginRestore(path string) (*Dir, error) {
	d, err := lock(path)
	if err != nil {
		return nil, err
	}
	if err := d.clearForRestore(); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Dir) clearForRestore() error {
	if err := CheckVacant(d.path); err != nil {
		return err
	}
	names, err := occupants(d.path)
	for _, name := range names {
		err = errors.Join(err, os.RemoveAll(filepath.Join(d.path, name)))
	}
	return errors.Join(err, os.WriteFile(filepath.Join(d.path, restoringFile), nil, 0o600), SyncFolder(d.path))
}

func (d *Dir) FinishRestore() error {
	return errors.Join(os.Remove(filepath.Join(d.path, restoringFile)), SyncFolder(d.path))
}
