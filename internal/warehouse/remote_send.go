package warehouse

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/datadir"
)

// SendArchive moves the archive's oldest file to the bucket, and reports whether it did. It passes over files that
// cannot be read, and names them once no other is left.
func (d *DuckDB) SendArchive(ctx context.Context) (sent bool, unreadable error) {
	if d.remote == nil {
		return false, nil
	}
	paths, err := d.archiveFiles(archiveSuffix)
	if err != nil {
		return false, err
	}
	for _, path := range paths {
		var links linkSet
		err := apart(ctx, func(tx transaction) (err error) {
			links, err = linksIn(tx, path)
			return err
		})
		if err != nil {
			unreadable = errors.Join(unreadable, fmt.Errorf("read %s: %w", path, err))
		} else if err := d.send(ctx, path, links); err != nil {
			return false, fmt.Errorf("move %s to the click storage: %w", path, err)
		} else {
			return true, nil
		}
	}
	return false, unreadable
}

func (d *DuckDB) send(ctx context.Context, path string, links linkSet) error {
	markers, err := d.markers()
	if err != nil {
		return err
	}
	r := d.remoteOf(markers)
	versions, err := r.list(ctx)
	if err != nil {
		return err
	}
	local := object{lineage: lineage{stem: strings.TrimSuffix(filepath.Base(path), archiveSuffix)}}
	if local.sum, local.size, err = shortSumOfFile(path); err != nil {
		return err
	}
	local.origin = local.sum

	var sum string
	stored, found := newestOf(local, versions)
	if found {
		sum, err = r.fetch(ctx, stored, io.Discard)
	} else {
		stored = local
	}
	// The very same content may take the place of a damaged object.
	if !found || errors.Is(err, errDamaged) && stored.sum == local.sum {
		stored.size = local.size
		sum, err = r.store(ctx, stored, path)
	}
	if err != nil {
		return err
	}
	if err := d.mark(r, stored, sum, links); err != nil {
		return err
	}
	if err := os.Remove(path); err != nil {
		return err
	}
	return datadir.SyncFolder(d.options.Archive)
}

// newestOf finds what has become of a file that was uploaded before a crash, a restore or a rollback. If clicks have
// been erased from it since, they stay erased.
func newestOf(local object, versions map[lineage][]object) (newest object, found bool) {
	for of, all := range versions {
		// A file that was fetched by hand has its object's longer name.
		if strings.HasPrefix(local.stem+".", of.stem+".") &&
			(of.origin == local.sum || slices.ContainsFunc(all, func(o object) bool { return o.sum == local.sum })) {
			return all[0], true
		}
	}
	return newest, false
}
