package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// export writes to the file, or without one to standard output.
func (c *call) export(path string, write func(io.Writer) error) error {
	if path == "" {
		return write(c.Stdout)
	}
	if err := replaceFile(path, func(file *os.File) error { return write(file) }); err != nil {
		return err
	}
	return done(c, map[string]string{"file": path}, "Wrote %s", path)
}

// replaceFile leaves no part of a file behind when it fails, and an older one whole.
func replaceFile(path string, write func(*os.File) error) error {
	if old, err := os.Lstat(path); err == nil && !old.Mode().IsRegular() {
		// A device, a pipe or a link is written through, not replaced.
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(write(draft), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
