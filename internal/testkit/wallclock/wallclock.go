//go:build linux

// Package wallclock gives a child process a wall clock that a test can set. The binary is unchanged, and its monotonic
// clock runs on, as when an operator sets a machine's. Only Go code sees the shift.
package wallclock

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

//go:embed shim/clock.c
var shim string

// Clock begins at the machine's time.
type Clock struct {
	// Wrapper is the command that runs a program with this clock.
	Wrapper []string
	// shiftSeconds is shared with those programs.
	shiftSeconds *atomic.Int64
}

func New(t *testing.T) *Clock {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("a process's clock can be set only on amd64")
	}
	dir := t.TempDir()
	library := filepath.Join(dir, "clock.so")
	compile := exec.Command("cc", "-shared", "-fPIC", "-Wl,-z,now", "-o", library, "-x", "c", "-")
	compile.Stdin = strings.NewReader(shim)
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("compile the clock: %v\n%s", err, output)
	}
	file, err := os.Create(filepath.Join(dir, "shift"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	const size = 8
	if err := file.Truncate(size); err != nil {
		t.Fatal(err)
	}
	shared, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(shared) })
	return &Clock{
		Wrapper:      []string{"env", "LD_PRELOAD=" + library, "JAUNT_TEST_CLOCK=" + file.Name()},
		shiftSeconds: (*atomic.Int64)(unsafe.Pointer(&shared[0])),
	}
}

// Move sets the clock at once, by whole seconds.
func (c *Clock) Move(by time.Duration) { c.shiftSeconds.Add(int64(by / time.Second)) }

func (c *Clock) Now() time.Time {
	return time.Now().Round(0).Add(time.Duration(c.shiftSeconds.Load()) * time.Second)
}
