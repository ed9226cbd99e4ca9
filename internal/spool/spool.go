// Package spool keeps uploads on disk while they are worked on, since some formats are read twice or from their end.
package spool

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/jaunt/jaunt/internal/fault"
)

// maxUploads bounds the disk and the memory that uploads take together.
const maxUploads = 4

type Folder struct {
	Path string
	// Limit is the most bytes of one upload.
	Limit int64

	mu sync.Mutex
	// working counts the turns of each account.
	working map[int64]int
	turns   int
}

// Open empties the folder of what a crash left in it.
func Open(path string, limit int64) (*Folder, error) {
	return &Folder{Path: path, Limit: limit, working: map[int64]int{}}, os.RemoveAll(path)
}

// Turn is one piece of work, with a folder of its own.
type Turn struct {
	Path string

	folder  *Folder
	account int64
	files   []*os.File
}

// Begin gives an account half of the turns at most. The caller must End the turn.
func (f *Folder) Begin(account int64) (*Turn, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	// A caller may have had its last answer a moment before that turn ends.
	for patience := time.Now().Add(time.Second); f.isFull(account) && time.Now().Before(patience); f.mu.Lock() {
		f.mu.Unlock()
		time.Sleep(20 * time.Millisecond)
	}
	if f.isFull(account) {
		return nil, fault.Later("too_many_imports", fmt.Sprintf("the server runs %d imports at once, and %d for one account; wait for one to end",
			maxUploads, maxUploads/2), time.Now().Add(5*time.Second))
	}
	if err := os.MkdirAll(f.Path, 0o700); err != nil {
		return nil, explain(err)
	}
	path, err := os.MkdirTemp(f.Path, "")
	if err != nil {
		return nil, explain(err)
	}
	f.turns++
	f.working[account]++
	return &Turn{Path: path, folder: f, account: account}, nil
}

func (f *Folder) isFull(account int64) bool {
	return f.turns == maxUploads || f.working[account] == maxUploads/2
}

func (t *Turn) End() {
	t.folder.release(t.account)
	for _, file := range t.files {
		file.Close()
	}
	_ = os.RemoveAll(t.Path) // The next start removes what stays.
}

func (f *Folder) release(account int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.turns--
	if f.working[account]--; f.working[account] == 0 {
		delete(f.working, account)
	}
}

// Upload is a body that has not been read. Size is negative if it is unknown.
type Upload struct {
	Body io.Reader
	Size int64
}

// Save returns the upload, which can be read until the turn ends.
func (t *Turn) Save(u Upload) (*io.SectionReader, error) {
	limit := t.folder.Limit
	tooLarge := fault.New(fault.TooLarge, "import_too_large",
		fmt.Sprintf("the file is larger than the limit of %s, which the server's setting import-limit raises", humanize.IBytes(uint64(limit))))
	if u.Size > limit {
		return nil, tooLarge
	}
	file, err := os.CreateTemp(t.Path, "upload")
	if err != nil {
		return nil, explain(err)
	}
	t.files = append(t.files, file)
	size, err := io.Copy(file, io.LimitReader(u.Body, limit+1))
	failure, _ := errors.AsType[*os.PathError](err)
	switch {
	case failure != nil && failure.Path == file.Name() && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, explain(err)
	case err != nil:
		return nil, fault.New(fault.Unreadable, "unreadable_body", "the file did not arrive whole: "+err.Error())
	case size > limit:
		return nil, tooLarge
	}
	return io.NewSectionReader(file, 0, size), nil
}

func explain(err error) error {
	if errors.Is(err, syscall.ENOSPC) {
		return fault.Outage("disk_full", "the server's disk has no room for the file", err)
	}
	return err
}
