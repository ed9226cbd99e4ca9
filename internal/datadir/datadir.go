// Package datadir lays out a server's data folder, and lets client commands find the server that holds it.
package datadir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockFile     = "jaunt.lock"
	adminKeyFile = "admin.key"
	addressFile  = "server.url"

	// Discover holds the lock for an instant, which must not make a starting server give up.
	lockPatience = 500 * time.Millisecond
	lockRetry    = 10 * time.Millisecond
)

// Dir is a data folder that this process has to itself.
type Dir struct {
	path string
	lock *flock.Flock
}

// Open creates the folder if it is absent, and locks it until Close or the end of the process.
func Open(path string) (*Dir, error) {
	dir, err := lock(path)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(refuseHalfRestored(dir.path), dir.checkLinks()); err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}

func lock(path string) (*Dir, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("finding the data folder: %w", err)
	}
	if err := MakeFolder(path); err != nil {
		return nil, fmt.Errorf("creating the data folder: %w", err)
	}
	dir := &Dir{path: path, lock: flock.New(filepath.Join(path, lockFile))}
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	if _, err := dir.lock.TryLockContext(ctx, lockRetry); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("the data folder %s is in use by another Jaunt process; stop that one, or choose another folder with --data", path)
	} else if err != nil {
		return nil, fmt.Errorf("locking the data folder: %w", err)
	}
	// A killed server leaves its address behind, and another program may have that port by now.
	if err := dir.unpublish(); err != nil {
		return nil, errors.Join(err, dir.lock.Close())
	}
	return dir, nil
}

// Close withdraws the published address and releases the folder. A second call does nothing.
func (d *Dir) Close() error {
	if !d.lock.Locked() {
		return nil
	}
	return errors.Join(d.unpublish(), d.lock.Close())
}

// Records is the path of the SQLite database.
func (d *Dir) Records() string { return filepath.Join(d.path, "jaunt.db") }

// Warehouse is the path of the DuckDB database.
func (d *Dir) Warehouse() string { return filepath.Join(d.path, "clicks.duckdb") }

// Scratch is the folder for what large queries and exports put aside.
func (d *Dir) Scratch() string { return d.Warehouse() + ".scratch" }

// Archive is the path of the folder that clicks move to when they pass their retention.
func (d *Dir) Archive() string { return filepath.Join(d.path, "archive") }

// Journal is the path of the click journal's folder.
func (d *Dir) Journal() string { return filepath.Join(d.path, "journal") }

// Spool is the path of the folder for the files that are being imported.
func (d *Dir) Spool() string { return filepath.Join(d.path, "spool") }

// AdminKeyPath is the path of the file that SaveAdminKey writes.
func (d *Dir) AdminKeyPath() string { return filepath.Join(d.path, adminKeyFile) }

// AdminKey returns the saved key, or "" if there is none.
func (d *Dir) AdminKey() (string, error) { return readLine(d.AdminKeyPath()) }

// SaveAdminKey stores the key for the folder's owner alone. Once it returns, the key survives a power loss.
func (d *Dir) SaveAdminKey(key string) error {
	if err := WriteLine(d.AdminKeyPath(), key); err != nil {
		return fmt.Errorf("saving the administrator's key: %w", err)
	}
	return nil
}

// Installation names the installation that the folder's clicks and key belong to, or is empty for a new folder.
func (d *Dir) Installation() (string, error) { return readLine(filepath.Join(d.path, "installation")) }

func (d *Dir) SaveInstallation(name string) error {
	if err := WriteLine(filepath.Join(d.path, "installation"), name); err != nil {
		return fmt.Errorf("marking the data folder: %w", err)
	}
	return nil
}

// Publish records for Discover where the server listens: the URL that "/api/v1" follows.
func (d *Dir) Publish(apiURL string) error {
	if err := WriteLine(filepath.Join(d.path, addressFile), apiURL); err != nil {
		return fmt.Errorf("recording the server's address: %w", err)
	}
	return nil
}

func (d *Dir) unpublish() error {
	if err := os.Remove(filepath.Join(d.path, addressFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("withdrawing the server's address: %w", err)
	}
	return nil
}

// ErrNotRunning is in the chain of Discover's error when no server holds the folder.
var ErrNotRunning = errors.New("no server is running")

// Discover returns the address of the server that holds the folder, and the saved administrator's key, which is ""
// if there is none. It changes nothing in the folder.
func Discover(path string) (url, key string, err error) {
	probe := flock.New(filepath.Join(path, lockFile), flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	if err := probe.Close(); err != nil {
		return "", "", fmt.Errorf("reading the data folder: %w", err)
	}
	if free || errors.Is(err, fs.ErrNotExist) {
		return "", "", fmt.Errorf("%w on the data folder %s", ErrNotRunning, path)
	}
	if err != nil {
		return "", "", fmt.Errorf("reading the data folder: %w", err)
	}
	if url, err = readLine(filepath.Join(path, addressFile)); err != nil {
		return "", "", err
	}
	if url == "" {
		return "", "", fmt.Errorf("the server on the data folder %s is starting or stopping; try again", path)
	}
	key, err = readLine(filepath.Join(path, adminKeyFile))
	return url, key, err
}

// readLine returns "" for an absent file. It forgives the byte order mark and line ending that an editor adds.
func readLine(path string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("reading the data folder: %w", err)
	}
	return strings.Trim(string(content), "\ufeff \t\r\n"), nil
}
