//go:build !linux && !darwin && !freebsd

package datadir

func FreeBytes(string) (free int64, known bool) { return 0, false }

func (d *Dir) IsMounted(string) bool { return false }

func ownerOf(string) (userID string, known bool) { return "", false }
