package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/mattn/go-sqlite3"
	"github.com/pressly/goose/v3"
)

const (
	sqliteReaders = 8
	// Each write changes a few random pages, which go to the log whole. Small pages halve the bytes written.
	pageBytes = 1024
	// Rare checkpoints save writing the same pages again and again.
	checkpointPages = 65536
	// Each commit of a bulk load changes much of the indexes, so checkpoints must be rarer still to save anything.
	bulkCheckpointPages = 4 * checkpointPages
)

var sqliteDialect = &dialect{
	goose: goose.DialectSQLite3,
	// Any failure rolls the transaction back, so SQLite need not copy pages to be able to undo one statement.
	insert:    "INSERT OR FAIL INTO ",
	indexHint: " INDEXED BY %s",
	upsert:    onConflict,
	proposed:  excluded,
	columnType: func(c column) string {
		return map[columnKind]string{number: "INTEGER", keyText: "TEXT", longText: "TEXT", binary: "BLOB"}[c.kind]
	},
	tableOptions: func(t tableSchema) string {
		if t.wide || len(t.primaryKey) == 1 && t.columns[0].kind == number {
			return " STRICT"
		}
		return " STRICT, WITHOUT ROWID"
	},
	inspect: func(context.Context, *sql.Conn) (string, error) { return "", nil },
	// The lock on the data folder keeps other processes out.
	lockMigrations: func(context.Context, *sql.Conn) error { return nil },
	classify:       classifySQLite,
}

func classifySQLite(err error) trouble {
	failure, _ := errors.AsType[sqlite3.Error](err)
	switch {
	case failure.ExtendedCode == sqlite3.ErrConstraintPrimaryKey:
		return contended
	case failure.Code == sqlite3.ErrFull, failure.ExtendedCode == sqlite3.ErrIoErrWrite,
		failure.ExtendedCode == sqlite3.ErrIoErrSHMSize:
		return outOfSpace
	case failure.Code == sqlite3.ErrIoErr, failure.Code == sqlite3.ErrCantOpen, failure.Code == sqlite3.ErrReadonly,
		failure.Code == sqlite3.ErrBusy, failure.Code == sqlite3.ErrNomem:
		return unreachable
	}
	return unexpected
}

// openSQLite gives the one writer a connection of its own, so that reads never wait for it.
func openSQLite(o *Options) (*engine, error) {
	path, err := filepath.Abs(o.Path)
	if err != nil {
		return nil, err
	}
	// SQLite would make the file readable by all, and it holds secrets.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	address := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() +
		"?_synchronous=FULL&_busy_timeout=10000&_mutex=no&_stmt_cache_size=256"
	usual := writerSettings(o.CacheBytes, checkpointPages)
	e := &engine{
		dialect:       sqliteDialect,
		usualSettings: usual,
		bulkSettings:  writerSettings(max(o.BulkCacheBytes, o.CacheBytes), bulkCheckpointPages),
		// The page size can only be set before the first switch to WAL, which the file then remembers.
		writes: sql.OpenDB(sqliteConnector{address + "&_txlock=immediate", fmt.Sprintf(
			"PRAGMA page_size = %d; PRAGMA journal_mode = WAL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON; %s",
			pageBytes, strings.Join(usual, "; "))}),
		reads: sql.OpenDB(sqliteConnector{address, `PRAGMA query_only = ON`}),
	}
	e.reads.SetMaxOpenConns(sqliteReaders)
	e.reads.SetMaxIdleConns(sqliteReaders)
	return e, nil
}

func writerSettings(cacheBytes, checkpointPages int64) []string {
	return []string{
		fmt.Sprint("PRAGMA cache_size = -", max(cacheBytes>>10, 2048)),
		fmt.Sprint("PRAGMA wal_autocheckpoint = ", checkpointPages),
		fmt.Sprint("PRAGMA journal_size_limit = ", 2*checkpointPages*pageBytes),
	}
}

type sqliteConnector struct{ address, pragmas string }

func (c sqliteConnector) Driver() driver.Driver {
	return &sqlite3.SQLiteDriver{ConnectHook: func(conn *sqlite3.SQLiteConn) error {
		_, err := conn.Exec(c.pragmas, nil)
		return err
	}}
}

func (c sqliteConnector) Connect(context.Context) (driver.Conn, error) {
	return c.Driver().Open(c.address)
}
