package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// At names the files of a folder, without creating or locking it.
func At(path string) *Dir { return &Dir{path: path} }

// Exists is also true of a path that cannot be looked at, so that using it tells why.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Require is for commands that must not make a folder, as Open does.
func Require(path string) error {
	if !Exists(path) {
		return fmt.Errorf("there is no data folder %s; name it with --data", path)
	}
	return nil
}

// Look lets a reader see a folder that no process is writing to, and changes nothing in it. It does not call the reader
// while another process holds the folder, which Open reports.
func Look(path string, read func(*Dir) error) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return fmt.Errorf("finding the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(path, lockFile), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if free, err := lock.TryRLock(); free || errors.Is(err, fs.ErrNotExist) {
		return read(At(path))
	}
	return nil
}

func (d *Dir) Path() string { return d.path }

// BeforeUpgrade is the folder of the copy that an upgrade keeps.
func (d *Dir) BeforeUpgrade() string { return filepath.Join(d.path, "before-upgrade") }
