package store

import (
	"context"
	"database/sql"
	"errors"
	"os"

	"github.com/mattn/go-sqlite3"
)

const pagesPerStep = 4096

// Freeze begins a read of the whole SQLite file, which holds up no write. The copy keeps each page in its place, so that
// two copies differ little.
func (s *Store) Freeze(ctx context.Context) (copyTo func(context.Context, string) error, thaw func(), err error) {
	conn, err := s.reads.Conn(ctx)
	if err != nil {
		return nil, nil, s.explain(err)
	}
	steady := context.WithoutCancel(ctx)
	thaw = func() {
		_, _ = conn.ExecContext(steady, "ROLLBACK") // It fails only if nothing has begun.
		_ = conn.Close()
	}
	// A transaction has its moment from its first read.
	if _, err = conn.ExecContext(steady, "BEGIN"); err == nil {
		err = conn.QueryRowContext(steady, "SELECT count(*) FROM settings").Scan(new(int))
	}
	if err != nil {
		thaw()
		return nil, nil, s.explain(err)
	}
	return func(ctx context.Context, path string) error { return s.explain(copyPages(ctx, conn, path)) }, thaw, nil
}

func copyPages(ctx context.Context, from *sql.Conn, path string) error {
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	to, err := sqliteConnector{fileAddress(path, "_synchronous=OFF"), "PRAGMA journal_mode = OFF"}.Connect(ctx)
	if err != nil {
		return err
	}
	err = from.Raw(func(source any) error {
		copying, err := to.(*sqlite3.SQLiteConn).Backup("main", source.(*sqlite3.SQLiteConn), "main")
		if err != nil {
			return err
		}
		for done := false; !done && err == nil; {
			done, err = copying.Step(pagesPerStep)
			err = errors.Join(err, ctx.Err())
		}
		return errors.Join(err, copying.Finish())
	})
	return errors.Join(err, to.Close())
}
