package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Target is where a path leads. SQLite and DuckDB keep a database's logs there, and not beside a symbolic link to it.
func Target(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// RefuseBrokenLink keeps what is on an absent disk from being taken for something that never was.
func RefuseBrokenLink(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if target, err := os.Readlink(path); err == nil {
		return fmt.Errorf("%s is a symbolic link to %s, which is missing; bring that back, or remove the link to go on without it", path, target)
	}
	return nil
}

// checkLinks leaves out the archive, without which links still redirect.
func (d *Dir) checkLinks() error {
	err := errors.Join(RefuseBrokenLink(d.Records()), RefuseBrokenLink(d.Warehouse()), RefuseBrokenLink(d.Journal()))
	for path, actual := range d.Databases() {
		if log, absent := os.Stat(path); absent == nil && log.Size() > 0 && Target(path) != Target(actual) {
			err = errors.Join(err, fmt.Errorf("the log %s was left behind when its database was moved, and may hold the newest writes; "+
				"move it to %s, or remove it if a server has run since", path, actual))
		}
	}
	return err
}
