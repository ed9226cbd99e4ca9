//go:build linux

package powercut

import (
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Luck says what becomes of the changes that were not synced.
type Luck string

const (
	// Dropped keeps none.
	Dropped Luck = "dropped"
	// Torn keeps each file's and each folder's up to a random one, which may be a sector in the middle of a write.
	Torn Luck = "torn"
	// Scattered keeps or drops each sector and each name by itself, so a file may have holes of zeros or of older bytes.
	Scattered Luck = "scattered"
)

var Lucks = []Luck{Dropped, Torn, Scattered}

func survivors[Change any](luck Luck, changes []Change) (kept []Change) {
	switch luck {
	case Torn:
		return changes[:rand.IntN(len(changes)+1)]
	case Scattered:
		for _, change := range changes {
			if rand.IntN(2) == 0 {
				kept = append(kept, change)
			}
		}
	}
	return kept
}

// Image is the content of a folder.
type Image struct {
	Files   map[string][]byte
	Folders map[string]Image
}

// Save writes the image into an ordinary folder.
func (i Image) Save(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for name, content := range i.Files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	for name, inner := range i.Folders {
		if err := inner.Save(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}
