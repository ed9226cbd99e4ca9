package warehouse

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strconv"
)

// The position is that of the entry's content, which follows its size and its checksum.
var damagedLogEntry = regexp.MustCompile(`Corrupt WAL file: entry at byte position (\d+) computed checksum`)

const logEntryHeadBytes = 16

// createWhole gives a new file its name only once its header is synced, since DuckDB refuses half a header for ever.
func createWhole(ctx context.Context, db *sql.DB, path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draft := path + draftSuffix
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, "ATTACH "+quoted(draft)+" AS draft (TYPE duckdb); DETACH draft"); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// attachAfterCrash is attach for whatever a power cut left. DuckDB forgives a log that ends early, but not one whose
// last commit has a hole. That commit was never acknowledged, so the journal still has its clicks.
func attachAfterCrash(ctx context.Context, db *sql.DB, o DuckDBOptions) error {
	if err := createWhole(ctx, db, o.Path); err != nil {
		return err
	}
	refusal := attach(ctx, db, o.Path)
	if refusal == nil {
		return nil
	}
	entry := damagedLogEntry.FindStringSubmatch(refusal.Error())
	if entry == nil {
		return refusal
	}
	log := o.Path + ".wal"
	position, parseErr := strconv.ParseInt(entry[1], 10, 64)
	content, readErr := os.ReadFile(log)
	if err := errors.Join(parseErr, readErr); err != nil {
		return errors.Join(refusal, err)
	}
	// A failing disk looks the same, and then the copy may hold the only trace of some clicks.
	if err := os.WriteFile(log+".damaged", content, 0o600); err != nil {
		return errors.Join(refusal, err)
	}
	if err := os.Truncate(log, position-logEntryHeadBytes); err != nil {
		return errors.Join(refusal, err)
	}
	o.Log.Warn("cut a torn or damaged end off the warehouse's log", "file", log,
		"bytes", int64(len(content))-position+logEntryHeadBytes, "copy", log+".damaged")
	return attach(ctx, db, o.Path)
}
