package datadir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *Dir {
	t.Helper()
	dir, err := Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, dir.Close()) })
	return dir
}

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if got := info.Mode().Perm(); got != want {
		t.Errorf("%s has mode %v, want %v", path, got, want)
	}
}

func TestOpenKeepsASecondHolderOut(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "data")
	first := open(t, path)
	wantMode(t, path, 0o700)
	must(t, first.Publish("http://127.0.0.1:1"))
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), path+" is in use by another Jaunt process") {
		t.Fatalf("the second Open gave %v", err)
	}
	if url, _, err := Discover(path); url != "http://127.0.0.1:1" {
		t.Fatalf("after a refused Open, Discover gave %q, %v", url, err)
	}

	must(t, first.Close())
	must(t, open(t, path).Publish("http://127.0.0.1:2"))
	must(t, first.Close())
	if url, _, err := Discover(path); url != "http://127.0.0.1:2" {
		t.Fatalf("after the old holder's second Close, Discover gave %q, %v", url, err)
	}
}

func TestOpenNamesAFileInTheWay(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, nil, 0o600))
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), path) {
		t.Fatalf("got %v", err)
	}
}

func TestAdminKey(t *testing.T) {
	dir := open(t, t.TempDir())
	wantKey := func(want string) {
		t.Helper()
		if got, err := dir.AdminKey(); got != want || err != nil {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	}
	wantKey("")
	must(t, os.WriteFile(dir.AdminKeyPath(), []byte("\ufeffedited\r\n"), 0o644))
	wantKey("edited")
	must(t, dir.SaveAdminKey("saved"))
	wantKey("saved")
	wantMode(t, dir.AdminKeyPath(), 0o600)
}

func TestDiscover(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data")
	wantNoServer := func(when string) {
		t.Helper()
		if url, key, err := Discover(path); !errors.Is(err, ErrNotRunning) || url+key != "" {
			t.Fatalf("%s: got %q, %q, %v", when, url, key, err)
		}
	}
	wantNoServer("no folder")
	dir := open(t, path)
	must(t, dir.SaveAdminKey("key"))
	must(t, dir.Publish("http://127.0.0.1:1"))
	if url, key, err := Discover(path); url != "http://127.0.0.1:1" || key != "key" || err != nil {
		t.Fatalf("got %q, %q, %v", url, key, err)
	}

	// A killed process loses its lock and leaves its files.
	must(t, dir.lock.Close())
	wantNoServer("killed")
	dir = open(t, path)
	if url, _, err := Discover(path); err == nil || !strings.Contains(err.Error(), "starting") {
		t.Fatalf("before the next server listens: got %q, %v", url, err)
	}
	must(t, dir.Publish("http://127.0.0.1:2"))
	must(t, dir.Close())
	wantNoServer("stopped")
	if _, err := os.Stat(filepath.Join(path, addressFile)); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("the address outlived Close: %v", err)
	}
}

func TestRootKeepsOutOfAnotherUsersFolder(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("it needs root")
	}
	const other = 54321
	path := t.TempDir()
	expect := func(err error, refused bool) {
		t.Helper()
		if refused != (err != nil) || refused && !strings.Contains(err.Error(), "belongs to the user 54321") {
			t.Errorf("got %v, want a refusal: %t", err, refused)
		}
	}
	expect(os.Chown(path, other, other), false)
	expect(CheckVacant(path), true)

	// A server that runs as root in a container may have such a folder.
	expect(os.WriteFile(filepath.Join(path, lockFile), nil, 0o600), false)
	expect(Require(path), false)
	expect(os.Chown(filepath.Join(path, lockFile), other, other), false)
	expect(Require(path), true)
}
