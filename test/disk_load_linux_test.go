package test

import (
	"context"
	"errors"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

var namesAFullDisk = regexp.MustCompile(`(?i)no space left|disk is full`)

func TestAFullDiskUnderLoadAndAtAStopAndAStart(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	disk := mountSmallDisk(t)
	server := start(t, process.Options{Data: disk.data})
	target := create(t, server, "https://example.com/poster")
	load := &workload{writers: newWriters(), targets: []write{{link: target}}}
	callers := callThroughRefusals(t, server, load)

	awaitTenMore(t, "every caller to be served", func(c *patientCaller) int64 { return c.served.Load() }, callers.all)
	disk.fill(t)
	awaitTenMore(t, "every writer to be refused", func(c *patientCaller) int64 { return c.refused.Load() }, callers.writers)
	eventually(t, "clicks to be dropped", func() (bool, error) {
		status, err := server.Status()
		return status.Clicks.Dropped > 0, err
	})
	disk.free(t, smallDiskBytes)
	awaitTenMore(t, "every caller to be served again", func(c *patientCaller) int64 { return c.served.Load() }, callers.all)
	callers.stop()
	load.resume(t, server)
	kept := load.visitors.Load() - waitStored(t, server).Clicks.Dropped
	wantClicks(t, server, target.Code, kept)

	// The counters are not saved yet, and DuckDB's log is not in its file, so the stop has much to write.
	disk.fill(t)
	stopped := server.Stop()
	wantDoneOrFullDisk(t, "the stop", stopped)
	t.Logf("the stop gave %.40v", stopped)
	disk.fill(t)
	server = startAsRoomComes(t, disk, server.Options, 64<<10)
	check(t, server.CheckRedirect(target.Code, target.URL))
	disk.free(t, smallDiskBytes)
	wantClicks(t, server, target.Code, kept)

	// After a clean stop there are no logs whose room a start could use again.
	check(t, server.Stop())
	disk.fill(t)
	server = startAsRoomComes(t, disk, server.Options, 16<<10)
	disk.free(t, smallDiskBytes)
	wantSound(t, server, load.history())
	wantClicks(t, server, target.Code, kept)
}

// Whichever write of a first start finds the disk full, what it leaves does not stop a later one.
func TestAFirstStartOnAFullDisk(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	disk := mountSmallDisk(t)
	disk.fill(t)
	server := startAsRoomComes(t, disk, process.Options{Data: disk.data}, 8<<10)
	disk.free(t, smallDiskBytes)
	link := create(t, server, "https://example.com/poster")
	clickTimes(t, server, link, 0, 10)
	wantClicks(t, restart(t, server), link.Code, 10)
}

func startAsRoomComes(t *testing.T, disk smallDisk, o process.Options, step int64) *process.Server {
	t.Helper()
	dependOnSource(t)
	for tries := range 200 {
		server, err := process.Start(t.Context(), o)
		if wantDoneOrFullDisk(t, "the start", err); err == nil {
			t.Logf("it started with %d KiB", int64(tries)*step>>10)
			t.Cleanup(server.Kill)
			return server
		}
		disk.free(t, step)
	}
	t.Fatal("the server does not start although there is room")
	return nil
}

func wantDoneOrFullDisk(t *testing.T, what string, err error) {
	t.Helper()
	if exit, exited := errors.AsType[*exec.ExitError](err); err != nil && (!exited || exit.ExitCode() != 1 || !namesAFullDisk.MatchString(err.Error())) {
		t.Fatalf("%s must work, or exit with 1 and name the full disk: %v", what, err)
	}
}

// patientCaller goes on after a 503.
type patientCaller struct{ served, refused atomic.Int64 }

type patientCallers struct {
	all, writers []*patientCaller
	stop         func()
}

// callThroughRefusals writes, reads and clicks. No redirect may fail.
func callThroughRefusals(t *testing.T, server *process.Server, load *workload) *patientCallers {
	var running sync.WaitGroup
	ctx, cancel := context.WithCancel(t.Context())
	callers := &patientCallers{stop: func() { cancel(); running.Wait() }}
	t.Cleanup(callers.stop)
	keepCalling := func(pause time.Duration, mayBeRefused bool, call func() error) {
		c := new(patientCaller)
		callers.all = append(callers.all, c)
		running.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(pause) {
				err := call()
				switch refusal, refused := errors.AsType[*process.Refusal](err); {
				case err == nil:
					c.served.Add(1)
				case mayBeRefused && refused && refusal.Status == http.StatusServiceUnavailable && refusal.Header.Get("Retry-After") != "":
					c.refused.Add(1)
				default:
					t.Errorf("under load: %v", err)
					return
				}
			}
		})
	}
	for _, w := range load.writers {
		keepCalling(writePause, true, func() error {
			if w.unanswered != nil {
				return w.create(server.Client, *w.unanswered)
			}
			return w.step(server.Client)
		})
	}
	callers.writers = slices.Clone(callers.all)
	for _, path := range []string{"/links", "/links?sort=-clicks", "/stats?group_by=hour", "/clicks"} {
		keepCalling(20*writePause, true, func() error {
			_, err := process.Call[struct{}](server.Client, process.Request{Method: http.MethodGet, Path: path})
			return err
		})
	}
	for range clickers {
		keepCalling(clickPause, false, func() error { return click(server.Client, load.targets[0].link, load.visitors.Add(1)) })
	}
	return callers
}

func awaitTenMore(t *testing.T, what string, count func(*patientCaller) int64, some []*patientCaller) {
	t.Helper()
	goals := map[*patientCaller]int64{}
	for _, c := range some {
		goals[c] = count(c) + 10
	}
	eventually(t, what, func() (bool, error) {
		return t.Failed() || !slices.ContainsFunc(some, func(c *patientCaller) bool { return count(c) < goals[c] }), nil
	})
}
