package stats

import (
	"fmt"
	"slices"
	"sync"

	"github.com/jaunt/jaunt/internal/fault"
)

// Each export holds a batch in memory, and perhaps a scratch file, for as long as its reader takes.
const maxExports, maxExportsOfSpace = 4, 2

// exports are those that are running.
type exports struct {
	// rawClicks is read-locked by each of them, and locked to move clicks to the archive.
	rawClicks sync.RWMutex

	mu     sync.Mutex
	spaces []int64
}

// admit waits for a move to the archive that is under way.
func (e *exports) admit(spaceID int64) (leave func(), err error) {
	e.mu.Lock()
	ofSpace := 0
	for _, id := range e.spaces {
		if id == spaceID {
			ofSpace++
		}
	}
	if len(e.spaces) == maxExports || ofSpace == maxExportsOfSpace {
		e.mu.Unlock()
		return nil, fault.New(fault.Unavailable, "export_running", fmt.Sprintf(
			"too many exports are running; the limit is %d for a space, and %d in all", maxExportsOfSpace, maxExports))
	}
	e.spaces = append(e.spaces, spaceID)
	e.mu.Unlock()

	e.rawClicks.RLock()
	return func() {
		e.rawClicks.RUnlock()
		e.mu.Lock()
		defer e.mu.Unlock()
		i := slices.Index(e.spaces, spaceID)
		e.spaces = slices.Delete(e.spaces, i, i+1)
	}, nil
}
