package warehouse

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"
)

// Format is the one that this release migrates a DuckDB file to.
func Format() int { return len(migrations) }

// FormatOf is 0 for a DuckDB file that is absent or empty. It changes nothing.
func FormatOf(ctx context.Context, path string) (format int, err error) {
	err = look(ctx, path, func(tx transaction) (err error) {
		format, err = tx.format()
		return err
	})
	return format, err
}

// ClicksSince counts the clicks that were made from a time on, in a DuckDB file of any format. It changes nothing.
func ClicksSince(ctx context.Context, path string, since time.Time) (clicks int64, err error) {
	err = look(ctx, path, func(tx transaction) error {
		return tx.row("SELECT count(*) FROM warehouse.clicks WHERE clicked_at >= "+timestamp(since.UnixMicro()), &clicks)
	})
	return clicks, err
}

func look(ctx context.Context, path string, read func(transaction) error) error {
	if file, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && file.Size() == 0 {
		return nil
	}
	return apart(ctx, func(tx transaction) error {
		if err := tx.exec("ATTACH " + quoted(path) + " AS warehouse (TYPE duckdb, READ_ONLY)"); err != nil {
			return err
		}
		return read(tx)
	})
}
