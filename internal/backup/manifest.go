// Package backup keeps full and incremental copies of a data folder in a bucket. docs/design/backups.md has the format.
package backup

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"
)

// format rises whenever an older release could not read a backup or a snapshot.
const format = 1

var errNewer = errors.New("it was made by a newer release of Jaunt; use that one")

// Contents describes a snapshot of a data folder. Its JSON must never change.
type Contents struct {
	Format       int    `json:"format"`
	Release      string `json:"release"`
	Installation string `json:"installation"`
	// Folder names the data folder. One that is restored gets another name.
	Folder  string    `json:"folder"`
	TakenAt time.Time `json:"taken_at"`
	// RecordsFormat and ClicksFormat are 0 for what is on a database server, and so not in the snapshot.
	RecordsFormat int `json:"records_format"`
	ClicksFormat  int `json:"clicks_format"`
	// Files are in the order of their names.
	Files []File `json:"files"`
}

type File struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	// SHA256 is known only once the file has been read.
	SHA256 string `json:"sha256,omitempty"`
}

func (c *Contents) check() error {
	if c.Format > format {
		return errNewer
	}
	for i, f := range c.Files {
		if _, err := filepath.Localize(f.Name); err != nil || f.Size < 0 || i > 0 && f.Name <= c.Files[i-1].Name {
			return fmt.Errorf("it lists the file %q wrongly", f.Name)
		}
	}
	return nil
}

// Size is that of the restored files.
func (c *Contents) Size() (total int64) {
	for _, f := range c.Files {
		total += f.Size
	}
	return total
}

// Manifest is written last, so a backup that has one is whole.
type Manifest struct {
	Name string `json:"name"`
	Contents
	// Chain names the backups that this one builds on, from the full one on.
	Chain []string `json:"chain"`
	// Data holds the blocks that changed since the last of those, and Sums a short hash of every block.
	Data []part `json:"data"`
	Sums []part `json:"sums"`
}

func (m *Manifest) Full() bool { return len(m.Chain) == 0 }

// Stored is how many bytes the backup added to its place.
func (m *Manifest) Stored() (total int64) {
	for _, parts := range [][]part{m.Data, m.Sums} {
		for _, p := range parts {
			total += p.Size
		}
	}
	return total
}

// seal puts a line with its checksum before a value's JSON.
func seal[T any](value T) ([]byte, error) {
	body, err := json.Marshal(value)
	return append([]byte(checksum(body)+"\n"), body...), err
}

func unseal[T any](content []byte) (value T, err error) {
	sum, body, _ := bytes.Cut(content, []byte("\n"))
	if string(sum) != checksum(body) {
		return value, errChecksum
	}
	return value, json.Unmarshal(body, &value)
}

func checksum(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
