package backup

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/version"
)

// spareBytes must stay free for the server's own writes.
const spareBytes = 128 << 20

// Stage is a folder within the data folder, where a snapshot waits. So the databases are held only for a local copy,
// however slow the backup's place is. As a stream it is a line of Contents, and then the files.
type Stage struct {
	dir  *datadir.Dir
	head bytes.Buffer
	// files are yet to be opened.
	files   []File
	current *os.File
	left    int64
}

// NewStage has copied the administrator's key and the folder's marks. The caller ensures that there is one at a time.
func NewStage(dir *datadir.Dir) (*Stage, error) {
	s := &Stage{dir: dir}
	if err := errors.Join(s.Close(), os.Mkdir(dir.Stage(), 0o700), s.checkRoom()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	for _, path := range dir.Marks() {
		if err := copyFile(context.Background(), path, s.PathOf(path)); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func (s *Stage) checkRoom() error {
	var needed int64
	for _, path := range s.dir.Databases() {
		if file, err := os.Stat(path); err == nil {
			needed += file.Size()
		}
	}
	return checkRoom(s.dir.Stage(), needed)
}

func checkRoom(folder string, needed int64) error {
	needed += spareBytes
	if free, known := datadir.FreeBytes(folder); known && free < needed {
		return fault.Outage("disk_full", fmt.Sprintf("a backup needs %s on the data folder's disk while it runs, and %s are free",
			humanize.IBytes(uint64(needed)), humanize.IBytes(uint64(free))), nil)
	}
	return nil
}

// PathOf is where the stage has a file or folder from the top of the data folder.
func (s *Stage) PathOf(original string) string {
	return filepath.Join(s.dir.Stage(), filepath.Base(original))
}

// CopyDatabases is for a folder that no server holds.
func (s *Stage) CopyDatabases(ctx context.Context) error {
	for path, actual := range s.dir.Databases() {
		if err := copyFile(ctx, actual, s.PathOf(path)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stage) CopyFolder(ctx context.Context, folder string) error {
	return s.mirror(folder, func(from, to string) error { return copyFile(ctx, from, to) })
}

// LinkArchive copies only where it cannot link. Those files are replaced, but never changed.
func (s *Stage) LinkArchive(ctx context.Context) error {
	return s.mirror(s.dir.Archive(), func(from, to string) error {
		if target, err := filepath.EvalSymlinks(from); err == nil && os.Link(target, to) == nil {
			return nil
		}
		return copyFile(ctx, from, to)
	})
}

func (s *Stage) mirror(folder string, bring func(from, to string) error) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch to := filepath.Join(s.PathOf(folder), name); {
		case errors.Is(err, fs.ErrNotExist):
			return datadir.RefuseBrokenLink(filepath.Join(folder, name))
		case err != nil:
			return fmt.Errorf("read %s: %w", folder, err)
		case name == datadir.LostAndFound:
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(to, 0o700)
		default:
			return bring(filepath.Join(folder, name), to)
		}
	})
}

// copyFile passes over a file that is absent.
func copyFile(ctx context.Context, from, to string) error {
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return datadir.RefuseBrokenLink(from)
	} else if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if err := checkRoom(filepath.Dir(to), info.Size()); err != nil {
		return err
	}
	return datadir.CopyStart(ctx, source, info.Size(), to)
}

// Finish makes the stage ready to be read.
func (s *Stage) Finish(c Contents) error {
	err := fs.WalkDir(os.DirFS(s.dir.Stage()), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			s.files = append(s.files, File{Name: name, Size: info.Size()})
		}
		return err
	})
	if err != nil {
		return err
	}
	slices.SortFunc(s.files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	c.Format, c.Release, c.Files = format, version.String(), s.files
	return json.NewEncoder(&s.head).Encode(c)
}

func (s *Stage) Read(into []byte) (n int, err error) {
	if s.head.Len() > 0 {
		return s.head.Read(into)
	}
	for s.left == 0 {
		if s.closeCurrent(); len(s.files) == 0 {
			return 0, io.EOF
		}
		if s.current, err = os.Open(filepath.Join(s.dir.Stage(), s.files[0].Name)); err != nil {
			return 0, err
		}
		s.left, s.files = s.files[0].Size, s.files[1:]
	}
	n, err = s.current.Read(into[:min(int64(len(into)), s.left)])
	if s.left -= int64(n); errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (s *Stage) closeCurrent() {
	if s.current != nil {
		_ = s.current.Close() // It was only read.
		s.current = nil
	}
}

func (s *Stage) Close() error {
	s.closeCurrent()
	return os.RemoveAll(s.dir.Stage())
}
