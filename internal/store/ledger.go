package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"

	"github.com/jaunt/jaunt/internal/spool"
)

// ledgerMemory is how many keys stay in memory, which spares most imports the file.
const ledgerMemory = 100_000

type ledgerKey [16]byte

// Ledger is a spool.Ledger in a scratch file, which is worth nothing after a crash.
type Ledger struct {
	path  string
	first map[ledgerKey][2]int64

	db       *sql.DB
	get, put *sql.Stmt
}

// NewLedger keeps its file in the folder, which the caller removes.
func NewLedger(folder string) spool.Ledger {
	return &Ledger{path: filepath.Join(folder, "ledger.db"), first: map[ledgerKey][2]int64{}}
}

func ledgerKeyOf(key string) ledgerKey {
	sum := sha256.Sum256([]byte(key))
	return ledgerKey(sum[:])
}

func (l *Ledger) Get(key string) (value [2]int64, found bool, err error) {
	hashed := ledgerKeyOf(key)
	if value, found = l.first[hashed]; found || l.get == nil {
		return value, found, nil
	}
	if err = l.get.QueryRowContext(context.Background(), hashed[:]).Scan(&value[0], &value[1]); errors.Is(err, sql.ErrNoRows) {
		return value, false, nil
	}
	return value, err == nil, err
}

func (l *Ledger) Put(key string, value [2]int64) error {
	hashed := ledgerKeyOf(key)
	if _, found := l.first[hashed]; found || len(l.first) < ledgerMemory {
		l.first[hashed] = value
		return nil
	}
	if l.db == nil {
		if err := l.open(context.Background()); err != nil {
			return err
		}
	}
	_, err := l.put.ExecContext(context.Background(), hashed[:], value[0], value[1])
	return err
}

func (l *Ledger) open(ctx context.Context) (err error) {
	// The transaction never commits, so pages are written only when the cache spills.
	l.db = sql.OpenDB(sqliteConnector{"file:" + (&url.URL{Path: filepath.ToSlash(l.path)}).EscapedPath() + "?_synchronous=OFF&_mutex=no",
		`PRAGMA journal_mode = OFF; PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = -8192;
		CREATE TABLE ledger (key BLOB PRIMARY KEY, a INTEGER, b INTEGER) WITHOUT ROWID; BEGIN`})
	l.db.SetMaxOpenConns(1)
	if l.put, err = l.db.PrepareContext(ctx, "INSERT OR REPLACE INTO ledger VALUES (?, ?, ?)"); err == nil {
		l.get, err = l.db.PrepareContext(ctx, "SELECT a, b FROM ledger WHERE key = ?")
	}
	return err
}

func (l *Ledger) Close() error {
	if l.db == nil {
		return nil
	}
	return l.db.Close()
}
