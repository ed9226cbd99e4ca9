package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/jaunt/jaunt/internal/datadir"
)

// Format is the one that this release migrates a database to.
func Format() int { return len(migrations) }

// FormatOf is 0 for an SQLite file that is absent or empty. It changes nothing.
func FormatOf(ctx context.Context, path string) (format int, err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || rollsBackToNothing(path) {
		return 0, nil
	}
	address, tidy := readOnly(path)
	defer tidy()
	err = withFile(address, func(db *sql.DB) error {
		if found, err := hasTable(ctx, db, "schema_versions"); err != nil || !found {
			return err
		}
		return db.QueryRowContext(ctx, "SELECT coalesce(max(version_id), 0) FROM schema_versions").Scan(&format)
	})
	return format, err
}

// rollsBackToNothing finds a file whose very first write was cut short. SQLite empties it at the next start, but a reader
// that changes nothing would take its torn page for damage.
func rollsBackToNothing(path string) bool {
	const magic, pagesBeforeAt, noPages = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7", 16, "\x00\x00\x00\x00"
	journal, err := os.ReadFile(datadir.Target(path) + "-journal")
	return err == nil && len(journal) > pagesBeforeAt &&
		bytes.HasPrefix(journal, []byte(magic)) && bytes.HasPrefix(journal[pagesBeforeAt:], []byte(noPages))
}

func fileAddress(path, parameters string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?" + parameters
}

// readOnly addresses an SQLite file so that every byte beside it stays too. With mode=ro alone, SQLite would still make
// a log and rebuild the log's index.
func readOnly(path string) (address string, tidy func()) {
	path = datadir.Target(path)
	// A log with only its header holds nothing, and SQLite cannot read beside it without writing.
	const headerBytes = 32
	if log, err := os.Stat(path + "-wal"); errors.Is(err, fs.ErrNotExist) || err == nil && log.Size() <= headerBytes {
		return fileAddress(path, "mode=ro&immutable=1"), func() {}
	}
	if _, err := os.Stat(path + "-shm"); errors.Is(err, fs.ErrNotExist) {
		return fileAddress(path, "mode=ro"), func() { _ = os.Remove(path + "-shm") } // It is only an index.
	}
	return fileAddress(path, "mode=ro&readonly_shm=1"), func() {}
}

// withFile gives one connection to an SQLite file in whatever format it has.
func withFile(address string, work func(*sql.DB) error) error {
	db := sql.OpenDB(sqliteConnector{address, "PRAGMA fullfsync = ON"})
	db.SetMaxOpenConns(1)
	return errors.Join(work(db), db.Close())
}

func hasTable(ctx context.Context, db *sql.DB, name string) (found bool, err error) {
	err = db.QueryRowContext(ctx, "SELECT count(*) > 0 FROM main.sqlite_schema WHERE type = 'table' AND name = ?", name).Scan(&found)
	return found, err
}
