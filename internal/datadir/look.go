package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
)

// At names the files of a folder, without creating or locking it.
func At(path string) *Dir { return &Dir{path: path} }

// Exists is also true of a path that cannot be looked at, so that using it tells why.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Require is for commands that work on a stopped server's folder, and must leave nothing in a wrong one.
func Require(path string) error {
	if !Exists(path) {
		return fmt.Errorf("there is no data folder %s; name it with --data", path)
	}
	if dir := At(path); !slices.ContainsFunc(append(dir.Marks(), dir.Records(), filepath.Join(path, lockFile)), Exists) {
		return Unused(path)
	}
	if _, err := os.ReadFile(filepath.Join(path, lockFile)); errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; run this as the data folder's owner", err)
	}
	return refuseRoot(path)
}

// Unused refuses a folder in which a server's data was expected.
func Unused(path string) error {
	return fmt.Errorf("no server has used the folder %s; name the right one with --data", path)
}

// refuseRoot keeps root from leaving files that the server's own user could not open. The lock tells who that is.
func refuseRoot(path string) error {
	owner, known := ownerOf(filepath.Join(path, lockFile))
	if !known {
		owner, known = ownerOf(path)
	}
	if !known || owner == "0" || os.Geteuid() != 0 {
		return nil
	}
	if named, err := user.LookupId(owner); err == nil {
		owner = named.Username
	}
	return fmt.Errorf("the data folder %s belongs to the user %s, who could not open the files that root would leave there; "+
		"run this as that user", path, owner)
}

// Look lets a reader see a folder that no process is writing to, and changes nothing in it. It does not call the reader
// while another process holds the folder or it cannot be read, which Open reports.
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
