package upgrade

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/jaunt/jaunt/internal/datadir"
)

const manifestFile = "upgrade.json"

var errNoCopy = errors.New("holds no copy from before an upgrade")

// A manifest describes the copy that it lies in. Later releases read it, so its fields must never change.
type manifest struct {
	CopiedAt time.Time `json:"copied_at"`
	// FinishedAt is when the newer release first served.
	FinishedAt time.Time `json:"finished_at,omitzero"`
	From       formats   `json:"from"`
	To         formats   `json:"to"`
	// Parts are the files and folders at the top of the copy, in the order in which they are put back.
	Parts []string `json:"parts"`
	// Checksums has the SHA-256 of each file, except those that the copy shares with the archive.
	Checksums map[string]string `json:"checksums"`
	// Shared names those.
	Shared []string `json:"shared,omitempty"`
}

func readManifest(dir *datadir.Dir) (m manifest, err error) {
	err = readJSON(filepath.Join(dir.BeforeUpgrade(), manifestFile), &m)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return m, fmt.Errorf("the data folder %s %w", dir.Path(), errNoCopy)
	case err == nil && len(m.Parts) == 0:
		err = errors.New(manifestFile + " lists no files")
	case err == nil:
		return m, nil
	}
	return m, fmt.Errorf("the copy in %s is damaged; move that folder away to go on without it: %w", dir.BeforeUpgrade(), err)
}

func (m manifest) save(folder string) error { return writeJSON(filepath.Join(folder, manifestFile), m) }

func readJSON[T any](path string, value *T) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, value); err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	return nil
}

func writeJSON[T any](path string, value T) error {
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return datadir.WriteLine(path, string(content))
}
