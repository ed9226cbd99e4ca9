//go:build linux || darwin

package backup

import "syscall"

func freeBytes(path string) (free int64, known bool) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(path, &disk)
	return int64(disk.Bavail * uint64(disk.Bsize)), err == nil && disk.Blocks > 0
}
