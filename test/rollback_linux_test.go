package test

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

func TestAnUpgradeNeedsRoomForItsCopy(t *testing.T) {
	t.Parallel()
	data := releasedData(t, 4)
	var disk unix.Statfs_t
	check(t, unix.Statfs(data, &disk))
	// A sparse file takes no room, but its copy would.
	huge, err := os.Create(filepath.Join(datadir.At(data).Journal(), "huge"))
	check(t, err)
	defer huge.Close()
	if err := huge.Truncate(int64(disk.Blocks) * disk.Bsize); err != nil {
		t.Skipf("cannot make a file as large as the disk: %v", err)
	}
	// The limit keeps a server that fails to check from filling the disk.
	limited := process.Options{Data: data, Wrapper: []string{"prlimit", "--fsize=500000"}}
	refusesToServe(t, "of free disk", limited)

	check(t, os.Remove(huge.Name()))
	refusesToServe(t, "file too large. Nothing was migrated", limited)
	if left, _ := filepath.Glob(datadir.At(data).BeforeUpgrade() + "*"); len(left) > 0 || formatsOf(t, data)[0] != 4 {
		t.Errorf("the refusals left %v and the formats %v", left, formatsOf(t, data))
	}

	check(t, start(t, process.Options{Data: data, Args: []string{"--upgrade-copy", "none", "--dns-resolver", "none"}}).Stop())
	refusesToRollBack(t, data, "holds no copy")
}
