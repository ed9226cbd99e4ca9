//go:build linux

package powercut

import (
	"context"
	"maps"
	"slices"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
)

// A folder's current names are the children of its Inode.
type folder struct {
	fs.Inode
	disk   *Disk
	synced names
	// Each of these happens whole or not at all.
	unsynced []names
}

// names holds nil for one that was removed.
type names map[string]fs.InodeEmbedder

func (d *Disk) newFolder() *folder { return &folder{disk: d, synced: names{}} }

func (f *folder) load(ctx context.Context, image Image) {
	for name, content := range image.Files {
		child := &file{disk: f.disk, current: slices.Clone(content), synced: slices.Clone(content)}
		f.synced[name] = child
		f.AddChild(name, f.NewPersistentInode(ctx, child, fs.StableAttr{Mode: fuse.S_IFREG}), false)
	}
	for name, inner := range image.Folders {
		child := f.disk.newFolder()
		f.synced[name] = child
		f.AddChild(name, f.NewPersistentInode(ctx, child, fs.StableAttr{Mode: fuse.S_IFDIR}), false)
		child.load(ctx, inner)
	}
}

func (f *folder) namesAfter(changes []names) names {
	all := maps.Clone(f.synced)
	for _, change := range changes {
		maps.Copy(all, change)
	}
	return all
}

func (f *folder) remains(luck Luck) Image {
	image := Image{Files: map[string][]byte{}, Folders: map[string]Image{}}
	for name, node := range f.namesAfter(survivors(luck, f.unsynced)) {
		switch node := node.(type) {
		case *file:
			image.Files[name] = node.remains(luck)
		case *folder:
			image.Folders[name] = node.remains(luck)
		}
	}
	return image
}

func (f *folder) note(change names) syscall.Errno {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	f.unsynced = append(f.unsynced, change)
	return fs.OK
}

func (f *folder) Create(ctx context.Context, name string, _, _ uint32, out *fuse.EntryOut) (*fs.Inode, fs.FileHandle, uint32, syscall.Errno) {
	child := &file{disk: f.disk}
	out.Mode, out.Nlink = 0o600, 1
	return f.NewPersistentInode(ctx, child, fs.StableAttr{Mode: fuse.S_IFREG}), nil, fuse.FOPEN_KEEP_CACHE, f.note(names{name: child})
}

func (f *folder) Mkdir(ctx context.Context, name string, _ uint32, _ *fuse.EntryOut) (*fs.Inode, syscall.Errno) {
	child := f.disk.newFolder()
	return f.NewPersistentInode(ctx, child, fs.StableAttr{Mode: fuse.S_IFDIR}), f.note(names{name: child})
}

func (f *folder) Unlink(_ context.Context, name string) syscall.Errno {
	return f.note(names{name: nil})
}

func (f *folder) Rmdir(ctx context.Context, name string) syscall.Errno {
	if len(f.GetChild(name).Children()) > 0 {
		return syscall.ENOTEMPTY
	}
	return f.Unlink(ctx, name)
}

func (f *folder) Rename(_ context.Context, name string, to fs.InodeEmbedder, newName string, _ uint32) syscall.Errno {
	moved := f.GetChild(name).Operations()
	if other := to.(*folder); other != f {
		_ = other.note(names{newName: moved}) // It never fails.
		return f.note(names{name: nil})
	}
	return f.note(names{name: nil, newName: moved})
}

func (f *folder) Fsync(context.Context, fs.FileHandle, uint32) syscall.Errno {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	if len(f.unsynced) > 0 && f.disk.honoursSync(&f.Inode) {
		f.synced, f.unsynced = f.namesAfter(f.unsynced), nil
	}
	return fs.OK
}
