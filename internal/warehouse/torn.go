package warehouse

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"regexp"
	"strconv"

	"github.com/jaunt/jaunt/internal/datadir"
)

// The position is that of the entry's content, which follows its size and its checksum.
var damagedLogEntry = regexp.MustCompile(`Corrupt WAL file: entry at byte position (\d+) computed checksum`)

var damagedBlock = regexp.MustCompile(`Corrupt database file: computed checksum \d+ does not match stored checksum \d+ in block at location (\d{1,18})`)

const (
	logEntryHeadBytes = 16
	// A checkpoint begins by ending the log with an entry that starts with these bytes.
	checkpointMark       = "\x64\x00\x63\x65\x00"
	checkpointMarkWithin = 96
	mostRepairs          = 64
)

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

// attachAfterCrash is attach for whatever a power cut left.
func attachAfterCrash(ctx context.Context, db *sql.DB, path string, log *slog.Logger) error {
	if err := createWhole(ctx, db, path); err != nil {
		return err
	}
	if !wasInCheckpoint(path) {
		if err := attach(ctx, db, path); !IsTorn(err) {
			return err
		}
	}
	if err := Mend(ctx, path, log); err != nil {
		return err
	}
	return attach(ctx, db, path)
}

// IsTorn reports whether DuckDB refused a file for something that Mend may put right.
func IsTorn(refusal error) bool {
	return refusal != nil && (damagedLogEntry.MatchString(refusal.Error()) || damagedBlock.MatchString(refusal.Error()))
}

// Mend puts right what a power cut has torn in a closed DuckDB file of any format. Other damage is left for whoever opens it.
func Mend(ctx context.Context, path string, log *slog.Logger) error {
	lastRefusal := ""
	for range mostRepairs {
		var metadata []int64
		refusal := look(ctx, path, func(tx transaction) (err error) {
			metadata, err = tx.metadataBlocks()
			return err
		})
		if refusal == nil {
			// Opening reads only some of the metadata, and a query would fail on the rest.
			return acceptBlocks(path, log, metadata...)
		} else if refusal.Error() == lastRefusal {
			break
		}
		lastRefusal = refusal.Error()
		var err error
		if entry := damagedLogEntry.FindStringSubmatch(refusal.Error()); entry != nil {
			err = cutLog(path, log, entry[1])
		} else if block := damagedBlock.FindStringSubmatch(refusal.Error()); block != nil && wasInCheckpoint(path) {
			offset, _ := strconv.ParseInt(block[1], 10, 64) // The pattern has only digits.
			err = acceptBlocks(path, log, offset)
		} else {
			break
		}
		if err != nil {
			return errors.Join(refusal, err)
		}
	}
	return nil
}

// cutLog ends the log before an entry. DuckDB forgives a log that ends early, but not one whose last commit has a
// hole. That commit was never acknowledged, so the journal still has its clicks.
func cutLog(path string, logger *slog.Logger, contentAt string) error {
	log := logOf(path)
	position, parseErr := strconv.ParseInt(contentAt, 10, 64)
	content, readErr := os.ReadFile(log)
	if err := errors.Join(parseErr, readErr); err != nil {
		return err
	}
	// A failing disk looks the same, and then the copy may hold the only trace of some clicks.
	if err := os.WriteFile(log+".damaged", content, 0o600); err != nil {
		return err
	}
	end := position - logEntryHeadBytes
	logger.Warn("cutting a torn or damaged end off the warehouse's log", "file", log, "bytes", int64(len(content))-end, "copy", log+".damaged")
	return os.Truncate(log, end)
}

func logOf(path string) string { return datadir.Target(path) + ".wal" }

func wasInCheckpoint(path string) bool {
	log, err := os.Open(logOf(path))
	if err != nil {
		return false
	}
	defer log.Close()
	size, err := sizeOf(log)
	if err != nil {
		return false
	}
	end := make([]byte, min(size, checkpointMarkWithin))
	_, err = log.ReadAt(end, size-int64(len(end)))
	return err == nil && bytes.Contains(end, []byte(checkpointMark))
}
