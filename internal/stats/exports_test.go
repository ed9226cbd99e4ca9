package stats

import (
	"testing"

	"github.com/jaunt/jaunt/internal/fault"
)

func TestExportsAreBoundedAndHoldArchivingBack(t *testing.T) {
	var running exports
	var leaves []func()
	for i, c := range []struct {
		spaceID  int64
		admitted bool
	}{{1, true}, {1, true}, {1, false}, {2, true}, {3, true}, {4, false}} {
		leave, err := running.admit(c.spaceID)
		if c.admitted && err == nil {
			leaves = append(leaves, leave)
		} else if c.admitted || !fault.Is(err, fault.Unavailable) {
			t.Errorf("export %d: %v", i, err)
		}
	}
	for _, leave := range leaves {
		if running.rawClicks.TryLock() {
			t.Fatal("clicks could move during an export")
		}
		leave()
	}
	if !running.rawClicks.TryLock() || len(running.spaces) > 0 {
		t.Errorf("exports of %v are left", running.spaces)
	}
}
