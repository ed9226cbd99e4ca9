//go:build linux || darwin || freebsd

package datadir

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// FreeBytes is the room on a folder's disk, if the system tells.
func FreeBytes(path string) (free int64, known bool) {
	var disk unix.Statfs_t
	// Some network file systems answer with zeros.
	if err := unix.Statfs(path, &disk); err != nil || disk.Blocks == 0 {
		return 0, false
	}
	return int64(disk.Bavail) * int64(disk.Bsize), true //nolint:unconvert // The types differ between systems.
}

// IsMounted reports whether a path lies on another file system than the folder.
func (d *Dir) IsMounted(path string) bool {
	var own, other unix.Stat_t
	return unix.Stat(d.path, &own) == nil && unix.Stat(path, &other) == nil && own.Dev != other.Dev
}

func ownerOf(path string) (userID string, known bool) {
	var file unix.Stat_t
	err := unix.Stat(path, &file)
	return strconv.FormatUint(uint64(file.Uid), 10), err == nil
}
