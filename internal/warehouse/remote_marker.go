package warehouse

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/jaunt/jaunt/internal/datadir"
)

const markerSuffix = ".s3"

// A marker stands in the archive's folder for a file that has moved to the bucket. Its fields must never change.
type marker struct {
	// Storage is for people. The setting says where the bucket is, so that it can be moved.
	Storage string `json:"storage"`
	Object  string `json:"object"`
	SHA256  string `json:"sha256"`
	Size    int64  `json:"size"`
	// Links spares an erasure the download of files that do not concern it. Later generations have no others.
	Links linkSet `json:"links"`

	path   string
	object object
}

// A linkSet holds rising IDs, each as a varint of its distance from the one before.
type linkSet []byte

func linkSetOf(rising []int64) (set linkSet) {
	var last int64
	for _, id := range rising {
		set, last = binary.AppendVarint(set, id-last), id
	}
	return set
}

// holdsAny says yes if the set is damaged.
func (set linkSet) holdsAny(wanted map[int64]bool) bool {
	for id := int64(0); len(set) > 0; {
		distance, size := binary.Varint(set)
		if id += distance; size <= 0 || wanted[id] {
			return true
		}
		set = set[size:]
	}
	return false
}

func (d *DuckDB) markers() (markers []marker, err error) {
	paths, err := d.archiveFiles(markerSuffix)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		m, ours := marker{path: path}, false
		content, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(content, &m)
		}
		if m.object, ours = parseObject(m.Object); err != nil || !ours {
			return nil, errors.Join(fmt.Errorf("the marker %s cannot be read; remove it, and an erasure will write it anew", path), err)
		}
		markers = append(markers, m)
	}
	return markers, nil
}

func (d *DuckDB) mark(r remote, o object, sum string, links linkSet) error {
	content, err := json.Marshal(marker{Storage: r.bucket.String(), Object: r.path(o), SHA256: sum, Size: o.size, Links: links})
	if err != nil {
		return err
	}
	if err := datadir.MakeFolder(d.options.Archive); err != nil {
		return err
	}
	return datadir.WriteLine(filepath.Join(d.options.Archive, o.stem+"."+o.origin+markerSuffix), string(content))
}

func linksIn(tx transaction, path string) (linkSet, error) {
	ids, err := values[int64](tx, "SELECT DISTINCT link_id "+fromParquet(path)+" ORDER BY link_id")
	return linkSetOf(ids), err
}

// SentArchives counts the archive's files that have moved to a bucket, and says where to.
func (d *DuckDB) SentArchives() (files int, place string, err error) {
	markers, err := d.markers()
	if len(markers) == 0 {
		return 0, "", err
	}
	return len(markers), markers[0].Storage + "/" + filepath.ToSlash(filepath.Dir(markers[0].Object)), nil
}
