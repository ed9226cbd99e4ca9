package warehouse

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strconv"
)

// The position is that of the entry's content, which follows its size and its checksum.
var damagedLogEntry = regexp.MustCompile(`Corrupt WAL file: entry at byte position (\d+) computed checksum`)

var damagedBlock = regexp.MustCompile(`Corrupt database file: computed checksum (\d+) does not match stored checksum \d+ in block at location (\d+)`)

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
func attachAfterCrash(ctx context.Context, db *sql.DB, o DuckDBOptions) error {
	if err := createWhole(ctx, db, o.Path); err != nil {
		return err
	}
	refusal := attach(ctx, db, o.Path)
	for repairs := 0; refusal != nil && repairs < mostRepairs; repairs++ {
		var err error
		if entry := damagedLogEntry.FindStringSubmatch(refusal.Error()); entry != nil {
			err = cutLog(o, entry[1])
		} else if block := damagedBlock.FindStringSubmatch(refusal.Error()); block != nil && wasInCheckpoint(o.Path) {
			err = acceptBlock(o, block[1], block[2])
		} else {
			break
		}
		if err != nil {
			return errors.Join(refusal, err)
		}
		refusal = attach(ctx, db, o.Path)
	}
	return refusal
}

// cutLog ends the log before an entry. DuckDB forgives a log that ends early, but not one whose last commit has a
// hole. That commit was never acknowledged, so the journal still has its clicks.
func cutLog(o DuckDBOptions, contentAt string) error {
	log := o.Path + ".wal"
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
	o.Log.Warn("cutting a torn or damaged end off the warehouse's log", "file", log, "bytes", int64(len(content))-end, "copy", log+".damaged")
	return os.Truncate(log, end)
}

func wasInCheckpoint(path string) bool {
	log, err := os.ReadFile(path + ".wal")
	return err == nil && bytes.Contains(log[max(len(log)-checkpointMarkWithin, 0):], []byte(checkpointMark))
}

// acceptBlock gives a block the checksum of what it holds. A checkpoint fills the free slots of a block of metadata by
// writing all of it again in place, so a tear spoils the checksum, but none of the slots that are in use.
func acceptBlock(o DuckDBOptions, computed, location string) error {
	checksum, checksumErr := strconv.ParseUint(computed, 10, 64)
	offset, offsetErr := strconv.ParseInt(location, 10, 64)
	if err := errors.Join(checksumErr, offsetErr); err != nil {
		return err
	}
	file, err := os.OpenFile(o.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	o.Log.Warn("mending a block of the warehouse that an interrupted checkpoint tore", "file", o.Path, "offset", offset)
	_, err = file.WriteAt(binary.LittleEndian.AppendUint64(nil, checksum), offset)
	return errors.Join(err, file.Sync(), file.Close())
}
