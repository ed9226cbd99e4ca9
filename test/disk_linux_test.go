package test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

// smallDisk is a real file system that a test can fill.
type smallDisk struct{ data, filler string }

const smallDiskBytes = 96 << 20

func mountSmallDisk(t *testing.T) smallDisk {
	t.Helper()
	dir := t.TempDir()
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprintf("size=%d", smallDiskBytes)); err != nil {
		t.Skipf("cannot mount a tmpfs (%v); TestFileSizeLimit stands in", err)
	}
	t.Cleanup(func() { check(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	return smallDisk{data: filepath.Join(dir, "data"), filler: filepath.Join(dir, "filler")}
}

// fill takes all the room that is left.
func (d smallDisk) fill(t *testing.T) {
	t.Helper()
	filler, err := os.OpenFile(d.filler, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	check(t, err)
	defer filler.Close()
	if _, err := filler.Write(make([]byte, smallDiskBytes+1)); !errors.Is(err, unix.ENOSPC) {
		t.Fatalf("filling the disk gave %v", err)
	}
}

func (d smallDisk) free(t *testing.T, bytes int64) {
	t.Helper()
	filler, err := os.Stat(d.filler)
	check(t, err)
	check(t, os.Truncate(d.filler, max(filler.Size()-bytes, 0)))
}

func TestFullDisk(t *testing.T) {
	disk := mountSmallDisk(t)
	outlastFullDisk(t, start(t, process.Options{Data: disk.data}), func() { disk.fill(t) }, func() { disk.free(t, smallDiskBytes) })
}

func TestFileSizeLimit(t *testing.T) {
	server := start(t, process.Options{})
	var usual unix.Rlimit
	check(t, unix.Prlimit(server.PID(), unix.RLIMIT_FSIZE, nil, &usual))
	outlastFullDisk(t, server,
		func() { check(t, unix.Prlimit(server.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Max: usual.Max}, nil)) },
		func() { check(t, unix.Prlimit(server.PID(), unix.RLIMIT_FSIZE, &usual, nil)) })
}

func outlastFullDisk(t *testing.T, server *process.Server, fill, makeRoom func()) {
	const clicksBefore, clicksWhileFull, clicksAfter = 20, 300, 20
	w := &writer{name: "disk", links: 1}
	check(t, w.step(server.Client))
	link := w.writes[0].link
	clickTimes(t, server, link, 0, clicksBefore)
	waitStored(t, server)

	fill()
	// Files may have room in them for a few more writes.
	var err error
	for attempt := 0; err == nil && attempt < 5000; attempt++ {
		err = w.step(server.Client)
	}
	wantRetryLater(t, err)
	_, err = server.CreateAll("", (&writer{name: "refused", links: 1000}).next().drafts)
	wantRetryLater(t, err)
	clickTimes(t, server, link, clicksBefore, clicksWhileFull)
	eventually(t, "the dropped clicks to be reported", func() (bool, error) {
		status, err := server.Status()
		return status.Clicks.Dropped > 0, err
	})
	for _, acknowledged := range w.writes {
		check(t, server.CheckRedirect(acknowledged.link.Code, acknowledged.link.URL))
	}

	makeRoom()
	eventually(t, "writes to work again", func() (bool, error) {
		err := w.create(server.Client, *w.unanswered)
		if err != nil {
			wantRetryLater(t, err)
		}
		return err == nil, nil
	})
	check(t, w.step(server.Client))
	dropped := waitStored(t, server).Clicks.Dropped
	if dropped > clicksWhileFull {
		t.Errorf("%d clicks were dropped, but only %d came while the disk was full", dropped, clicksWhileFull)
	}
	clickTimes(t, server, link, clicksBefore+clicksWhileFull, clicksAfter)
	kept := clicksBefore + clicksWhileFull + clicksAfter - dropped
	wantClicks(t, server, link.Code, kept)

	server.Kill()
	server = start(t, server.Options)
	wantSound(t, server, history{writes: w.writes})
	wantClicks(t, server, link.Code, kept)
}

func wantRetryLater(t *testing.T, err error) {
	t.Helper()
	refusal, refused := errors.AsType[*process.Refusal](err)
	if !refused || refusal.Status != http.StatusServiceUnavailable {
		t.Fatalf("a write to a full disk gave %v, want 503", err)
	}
	if seconds, err := strconv.Atoi(refusal.Header.Get("Retry-After")); err != nil || seconds < 1 {
		t.Fatalf("the 503 has Retry-After %q, want a number of seconds", refusal.Header.Get("Retry-After"))
	}
}
