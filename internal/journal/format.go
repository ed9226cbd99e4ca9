package journal

import (
	"errors"
	"io/fs"
	"os"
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
