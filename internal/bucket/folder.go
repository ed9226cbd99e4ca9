package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/datadir"
)

const draftPrefix = ".draft-"

type folder string

func openFolder(path string) (Bucket, error) {
	if path == "" || strings.Contains(path, "://") || strings.HasPrefix(strings.ToLower(path), "s3:") {
		return nil, errors.New("the place is neither a folder nor an s3:// URL")
	}
	path, err := filepath.Abs(path)
	return folder(path), err
}

func (f folder) String() string { return string(f) }

func (f folder) path(name string) (string, error) {
	local, err := filepath.Localize(name)
	if err != nil {
		return "", fmt.Errorf("%q names no file within %s", name, f)
	}
	return filepath.Join(string(f), local), nil
}

func (f folder) Put(ctx context.Context, name string, content io.Reader, size int64) error {
	path, err := f.path(name)
	if err != nil {
		return err
	}
	draft, err := createDraft(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = io.CopyN(draft, content, size)
	if err := errors.Join(err, ctx.Err(), draft.Sync(), draft.Close()); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	return datadir.SyncFolder(filepath.Dir(path))
}

func (f folder) Get(_ context.Context, name string) (io.ReadCloser, error) {
	path, err := f.path(name)
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

func (f folder) List(_ context.Context, below string) (files []File, err error) {
	err = fs.WalkDir(os.DirFS(string(f)), cmp.Or(below, "."), func(name string, entry fs.DirEntry, err error) error {
		if name == datadir.LostAndFound && err == nil && entry.IsDir() {
			return fs.SkipDir
		}
		var info fs.FileInfo
		if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), draftPrefix) {
			if info, err = entry.Info(); err == nil {
				files = append(files, File{name, info.Size(), info.ModTime()})
			}
		}
		if cause, has := errors.AsType[*fs.PathError](err); has {
			err = cause.Err
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("list %s: %w", filepath.Join(string(f), name), err)
		}
		return nil
	})
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files, err
}

func (f folder) Remove(_ context.Context, name string) error {
	path, err := f.path(name)
	if err != nil {
		return err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if parent := filepath.Dir(path); parent != string(f) {
		removeIfSpent(parent)
	}
	return nil
}

// removeIfSpent removes a folder that holds nothing but what crashed writers have left. Failing to does no harm.
func removeIfSpent(path string) {
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !strings.HasPrefix(entry.Name(), draftPrefix) || time.Since(info.ModTime()) < time.Hour {
			return
		}
		_ = os.Remove(filepath.Join(path, entry.Name()))
	}
	_ = os.Remove(path)
}

func createDraft(path string) (draft *os.File, err error) {
	// A removal may take the empty folder away in between.
	for range 3 {
		if err = datadir.MakeFolder(path); err == nil {
			draft, err = os.CreateTemp(path, draftPrefix+"*")
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return draft, err
}
