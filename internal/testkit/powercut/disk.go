//go:build linux

// Package powercut is a file system in memory that knows what has been synced, and so what a power cut could leave.
// It promises no more than POSIX does: syncing a file keeps its bytes, and only syncing its folder keeps its name.
package powercut

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/jaunt/jaunt/internal/testkit"
)

type Options struct {
	// From is what the disk holds at first.
	From Image
	// Skips plants a fault: the syncs that it picks succeed, and keep nothing.
	Skips func(path string) bool
	// BeforeSync is called when a path with unsynced changes is about to be synced. The disk stands still meanwhile.
	BeforeSync func(path string, cut func(Luck) Image)
}

type Disk struct {
	// Path is where it is mounted. This process serves it, and so must not map its files.
	Path    string
	options Options
	// mu guards every file and folder.
	mu   sync.Mutex
	root *folder
}

// Mount makes a disk that lasts until the test ends. It needs FUSE, and the right to mount.
func Mount(t *testing.T, o Options) *Disk {
	t.Helper()
	d := &Disk{Path: t.TempDir(), options: o}
	d.root = d.newFolder()
	cached := time.Hour
	server, err := mountPrivately(d.Path, d.root, &fs.Options{
		MountOptions: fuse.MountOptions{DirectMountStrict: true, DisableXAttrs: true},
		EntryTimeout: &cached, AttrTimeout: &cached, UID: uint32(os.Getuid()), GID: uint32(os.Getgid()),
		OnAdd: func(ctx context.Context) { d.root.load(ctx, o.From) },
	})
	if err != nil {
		testkit.Missing(t, "cannot mount a FUSE file system: "+err.Error())
	}
	t.Cleanup(func() {
		if err := server.Unmount(); err != nil {
			t.Error(err)
		}
	})
	return d
}

// mountPrivately keeps the FUSE device from child processes. One that held it and outlived this process would wait
// for ever for its own answer.
func mountPrivately(path string, root *folder, o *fs.Options) (*fuse.Server, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	server, err := fs.Mount(path, root, o)
	open, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range open {
		if target, _ := os.Readlink(link); target == "/dev/fuse" {
			descriptor, _ := strconv.Atoi(filepath.Base(link))
			syscall.CloseOnExec(descriptor)
		}
	}
	return server, err
}

// Cut returns what would be left if the power failed now. The disk itself goes on.
func (d *Disk) Cut(luck Luck) Image {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.cut(luck)
}

func (d *Disk) cut(luck Luck) Image { return d.root.remains(luck) }

// honoursSync needs the lock held.
func (d *Disk) honoursSync(node *fs.Inode) bool {
	name := node.Path(d.root.EmbeddedInode())
	if d.options.BeforeSync != nil {
		d.options.BeforeSync(name, d.cut)
	}
	return d.options.Skips == nil || !d.options.Skips(name)
}
