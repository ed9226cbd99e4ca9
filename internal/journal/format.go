package journal

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
)

// Format is the one that this release writes.
const Format = formatVersion

// FormatOf is the newest format among a folder's segments, or 0 if it has none. It changes nothing.
func FormatOf(dir string) (format int, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	for _, entry := range entries {
		if name := segmentName.FindStringSubmatch(entry.Name()); name != nil {
			version, _ := strconv.Atoi(name[3]) // Too many digits give the largest number.
			format = max(format, version)
		}
	}
	return format, err
}

// HoldsRecords reports whether a closed journal has any that a reader may not have saved.
func HoldsRecords(dir string) (bool, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		file, err := entry.Info()
		return err == nil && segmentName.MatchString(entry.Name()) && file.Size() > 0
	}), err
}
