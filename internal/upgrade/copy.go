package upgrade

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/jaunt/jaunt/internal/datadir"
)

const (
	// spareBytes are left for the first clicks and writes after the upgrade.
	spareBytes = 64 << 20
	waysOn     = "Nothing was migrated. Make room, or take a backup and start with --upgrade-copy none to upgrade without a copy"
)

// A copy has this name while it is being made or removed, so the one under the real name is always whole.
func draftPath(dir *datadir.Dir) string { return dir.BeforeUpgrade() + ".partial" }

// partsOf lists what goes back together, whether or not it exists. The databases come last: an older release, which
// knows nothing of a rollback that is under way, refuses the folder until the very last has been replaced.
func partsOf(dir *datadir.Dir, f formats) []string {
	paths := []string{dir.Journal(), dir.Archive(), dir.Warehouse() + ".wal", dir.Warehouse()}
	if f.Records > 0 {
		paths = append(append([]string{dir.AdminKeyPath()}, paths...), dir.Records())
	}
	for i, path := range paths {
		paths[i] = filepath.Base(path)
	}
	return paths
}

type file struct {
	// name is relative to the data folder.
	name string
	size int64
}

// Parquet files are replaced but never written to, so the copy can share them.
func (f file) shared() bool { return strings.HasSuffix(f.name, ".parquet") }

// inventory finds the parts that exist, and their files.
func inventory(dir *datadir.Dir, f formats) (parts []string, files []file, err error) {
	for _, part := range partsOf(dir, f) {
		path := filepath.Join(dir.Path(), part)
		if !datadir.Exists(path) {
			continue
		}
		if _, err := os.Readlink(path); err == nil || dir.IsMounted(path) {
			return nil, nil, fmt.Errorf("%s is a link or on another disk, so a rollback could not replace it; "+
				"take a backup, and start with --upgrade-copy none", path)
		}
		parts = append(parts, part)
	}
	roots := parts
	if log := dir.Records() + "-wal"; f.Records > 0 && datadir.Exists(log) {
		roots = append([]string{filepath.Base(log)}, parts...)
	}
	folder := os.DirFS(dir.Path())
	for _, root := range roots {
		err := fs.WalkDir(folder, root, func(name string, _ fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := fs.Stat(folder, name)
			if err == nil && info.Mode().IsRegular() {
				files = append(files, file{name, info.Size()})
			}
			return err
		})
		if err != nil {
			return nil, nil, fmt.Errorf("list the data folder %s: %w", dir.Path(), err)
		}
	}
	return parts, files, nil
}

// checkRoom allows a migration to write as much as the records take, for new indexes and its log.
func checkRoom(dir *datadir.Dir, found formats, files []file) error {
	copied, growth := int64(0), int64(spareBytes)
	for _, f := range files {
		if !f.shared() {
			copied += f.size
		}
		if found.Records < currentFormats().Records && strings.HasPrefix(f.name, filepath.Base(dir.Records())) {
			growth += f.size
		}
	}
	if free, known := datadir.FreeBytes(dir.Path()); known && free < copied+growth {
		size := func(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }
		return fmt.Errorf("upgrading the data folder %s needs %s of free disk, %s for a copy and %s to migrate, and there is %s. %s",
			dir.Path(), size(copied+growth), size(copied), size(growth), size(free), waysOn)
	}
	return nil
}

// takeCopy replaces an earlier copy only once the new one is whole.
func takeCopy(ctx context.Context, dir *datadir.Dir, found formats) error {
	draft := draftPath(dir)
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	parts, files, err := inventory(dir, found)
	if err != nil {
		return err
	}
	if err := checkRoom(dir, found, files); err != nil {
		return err
	}
	m := manifest{CopiedAt: time.Now().UTC(), From: found, To: currentFormats(), Parts: parts, Checksums: map[string]string{}}
	if err := m.fill(ctx, dir.Path(), draft, files); err != nil {
		return errors.Join(fmt.Errorf("copy the data folder before its upgrade: %w. %s", err, waysOn), os.RemoveAll(draft))
	}
	// Without its manifest, what a crash leaves of the earlier copy is no copy.
	if err := os.Remove(filepath.Join(dir.BeforeUpgrade(), manifestFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.RemoveAll(dir.BeforeUpgrade()); err != nil {
		return err
	}
	return move(draft, dir.BeforeUpgrade())
}

func (m manifest) fill(ctx context.Context, from, draft string, files []file) error {
	folders := map[string]bool{draft: true}
	for _, part := range m.Parts {
		if info, err := os.Stat(filepath.Join(from, part)); err == nil && info.IsDir() {
			folders[filepath.Join(draft, part)] = true
		}
	}
	for _, f := range files {
		folders[filepath.Dir(filepath.Join(draft, f.name))] = true
	}
	for folder := range folders {
		if err := datadir.MakeFolder(folder); err != nil {
			return err
		}
	}
	for _, f := range files {
		source, target := filepath.Join(from, f.name), filepath.Join(draft, f.name)
		if f.shared() && os.Link(source, target) == nil {
			m.Shared = append(m.Shared, f.name)
			continue
		}
		copied, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		m.Checksums[f.name], err = checksum(ctx, source, copied)
		if err := errors.Join(err, copied.Sync(), copied.Close()); err != nil {
			return err
		}
	}
	for folder := range folders {
		if err := datadir.SyncFolder(folder); err != nil {
			return err
		}
	}
	return m.save(draft)
}

// checksum also passes the file's content on.
func checksum(ctx context.Context, path string, to io.Writer) (string, error) {
	source, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer source.Close()
	hash, buffer := sha256.New(), make([]byte, 1<<20)
	for ctx.Err() == nil {
		if n, err := io.CopyBuffer(io.MultiWriter(hash, to), io.LimitReader(source, 64<<20), buffer); err != nil || n == 0 {
			return hex.EncodeToString(hash.Sum(nil)), err
		}
	}
	return "", ctx.Err()
}

func (m manifest) verify(ctx context.Context, folder string) error {
	for _, name := range slices.Concat(m.Parts, m.Shared) {
		if path := filepath.Join(folder, name); !datadir.Exists(path) {
			return fmt.Errorf("%s is missing from the copy, so nothing was changed", path)
		}
	}
	for name, want := range m.Checksums {
		path := filepath.Join(folder, name)
		if sum, err := checksum(ctx, path, io.Discard); err != nil {
			return fmt.Errorf("the copy cannot be read, so nothing was changed: %w", err)
		} else if sum != want {
			return fmt.Errorf("%s is not as it was copied, so nothing was changed", path)
		}
	}
	return nil
}

func removeCopy(dir *datadir.Dir) error {
	if err := os.RemoveAll(draftPath(dir)); err != nil {
		return err
	}
	if err := move(dir.BeforeUpgrade(), draftPath(dir)); err != nil {
		return err
	}
	return os.RemoveAll(draftPath(dir))
}

// move is a rename that survives a power loss.
func move(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return errors.Join(datadir.SyncFolder(filepath.Dir(to)), datadir.SyncFolder(filepath.Dir(from)))
}
