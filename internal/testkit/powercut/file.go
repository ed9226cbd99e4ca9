//go:build linux

package powercut

import (
	"context"
	"slices"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
)

// sectorBytes is the most that a disk writes whole or not at all.
const sectorBytes = 512

type file struct {
	fs.Inode
	disk            *Disk
	current, synced []byte
	unsynced        []edit
}

// An edit writes within one sector. One without data sets the file's size to its offset.
type edit struct {
	offset int
	data   []byte
}

func edited(content []byte, edits ...edit) []byte {
	for _, e := range edits {
		if lacking := e.offset + len(e.data) - len(content); lacking > 0 {
			content = append(content, make([]byte, lacking)...)
		}
		if copy(content[e.offset:], e.data); e.data == nil {
			content = content[:e.offset]
		}
	}
	return content
}

func (f *file) remains(luck Luck) []byte {
	return edited(slices.Clone(f.synced), survivors(luck, f.unsynced)...)
}

func (f *file) apply(e edit) { f.current, f.unsynced = edited(f.current, e), append(f.unsynced, e) }

func (f *file) Open(context.Context, uint32) (fs.FileHandle, uint32, syscall.Errno) {
	return nil, fuse.FOPEN_KEEP_CACHE, fs.OK
}

func (f *file) Getattr(_ context.Context, _ fs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	out.Mode, out.Nlink, out.Size = 0o600, 1, uint64(len(f.current))
	return fs.OK
}

func (f *file) Setattr(ctx context.Context, handle fs.FileHandle, in *fuse.SetAttrIn, out *fuse.AttrOut) syscall.Errno {
	if size, resized := in.GetSize(); resized {
		f.disk.mu.Lock()
		f.apply(edit{offset: int(size)})
		f.disk.mu.Unlock()
	}
	return f.Getattr(ctx, handle, out)
}

func (f *file) Read(_ context.Context, _ fs.FileHandle, into []byte, offset int64) (fuse.ReadResult, syscall.Errno) {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	n := copy(into, f.current[min(int(offset), len(f.current)):])
	return fuse.ReadResultData(into[:n]), fs.OK
}

func (f *file) Write(_ context.Context, _ fs.FileHandle, data []byte, offset int64) (uint32, syscall.Errno) {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	for at, rest := int(offset), slices.Clone(data); len(rest) > 0; {
		n := min(len(rest), sectorBytes-at%sectorBytes)
		f.apply(edit{at, rest[:n]})
		at, rest = at+n, rest[n:]
	}
	return uint32(len(data)), fs.OK
}

func (f *file) Fsync(context.Context, fs.FileHandle, uint32) syscall.Errno {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	if len(f.unsynced) > 0 && f.disk.honoursSync(&f.Inode) {
		f.synced, f.unsynced = edited(f.synced, f.unsynced...), nil
	}
	return fs.OK
}
