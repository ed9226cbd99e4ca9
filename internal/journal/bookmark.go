package journal

import (
	"fmt"
	"os"
	"path/filepath"
)

// A bookmark keeps a reader's position in the journal's folder, as the line "UUID POSITION". It is never synced, so it
// suits only a reader that may see records again.
const bookmarkLine = "%s %d\n"

func (j *Journal) bookmarkPath(name string) string {
	return filepath.Join(j.options.Dir, name+".position")
}

// Bookmark returns the position saved under the name. It is 0 if that is absent, torn or another journal's.
func (j *Journal) Bookmark(name string) (position uint64) {
	line, err := os.ReadFile(j.bookmarkPath(name))
	if err != nil {
		return 0
	}
	var id string
	if _, err := fmt.Sscanf(string(line), bookmarkLine, &id, &position); err != nil || id != j.id || line[len(line)-1] != '\n' {
		return 0
	}
	return position
}

func (j *Journal) SaveBookmark(name string, position uint64) error {
	path := j.bookmarkPath(name)
	if err := os.WriteFile(path+".draft", fmt.Appendf(nil, bookmarkLine, j.id, position), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".draft", path)
}
