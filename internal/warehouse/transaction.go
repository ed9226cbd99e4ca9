package warehouse

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/datadir"
)

// A transaction sees the file as it was at one moment. It is a connection of its own, because sql.Tx would hide the
// driver's connection from stream.
type transaction struct {
	context.Context
	conn *sql.Conn
}

// read runs work in a transaction that changes nothing.
func (d *DuckDB) read(ctx context.Context, work func(transaction) error) error {
	return d.use(ctx, func(ctx context.Context, e *engine) error { return e.transact(ctx, "ROLLBACK", work) })
}

// query is read for a user's question. It leaves a connection to the upkeep, which may hold up the storing of clicks.
func (d *DuckDB) query(ctx context.Context, work func(transaction) error) error {
	select {
	case d.querying <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-d.querying }()
	return d.read(ctx, work)
}

func (d *DuckDB) commit(ctx context.Context, work func(transaction) error) error {
	return d.useToCommit(ctx, func(ctx context.Context, e *engine) error { return e.transact(ctx, "COMMIT", work) })
}

// useToCommit also syncs the folder. DuckDB makes a new log after each checkpoint, and syncs its bytes but not its name.
func (d *DuckDB) useToCommit(ctx context.Context, work func(context.Context, *engine) error) error {
	return d.use(ctx, func(ctx context.Context, e *engine) error {
		if err := work(ctx, e); err != nil {
			return err
		}
		return datadir.SyncFolder(filepath.Dir(d.options.Path))
	})
}

func (e *engine) transact(ctx context.Context, ending string, work func(transaction) error) error {
	conn, err := e.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return transaction{ctx, conn}.run(ending, work)
}

func (tx transaction) run(ending string, work func(transaction) error) error {
	// An interrupt would leave the transaction open, or break the checkpoint that a commit may run.
	steady := transaction{context.WithoutCancel(tx), tx.conn}
	if err := steady.exec("BEGIN"); err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return errors.Join(err, steady.exec("ROLLBACK"))
	}
	return steady.exec(ending)
}

func (tx transaction) exec(statement string, arguments ...any) error {
	_, err := tx.conn.ExecContext(tx, statement, arguments...)
	return err
}

// each scans every row into the targets, and then calls visit.
func (tx transaction) each(query string, targets []any, visit func(), arguments ...any) error {
	rows, err := tx.conn.QueryContext(tx, query, arguments...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

func (tx transaction) row(query string, targets ...any) error {
	return tx.conn.QueryRowContext(tx, query).Scan(targets...)
}

// values runs a query for one column.
func values[T int64 | string](tx transaction, query string, arguments ...any) (all []T, err error) {
	var value T
	err = tx.each(query, []any{&value}, func() { all = append(all, value) }, arguments...)
	return all, err
}

// texts returns the texts that have the IDs.
func (tx transaction) texts(ids []int64) (map[int64]string, error) {
	found := make(map[int64]string, len(ids))
	var id int64
	var text string
	return found, tx.each("SELECT id, text FROM warehouse.texts WHERE "+among("id", "UINTEGER", ids),
		[]any{&id, &text}, func() { found[id] = text })
}

// among is the condition that a column of the type holds one of the IDs.
func among(column, columnType string, ids []int64) string {
	if len(ids) == 0 {
		return "false"
	}
	var list []byte
	for _, id := range ids {
		list = append(strconv.AppendInt(list, id, 10), ',')
	}
	list = list[:len(list)-1]
	if len(ids) <= 4 {
		return column + " IN (" + string(list) + ")"
	}
	// A long list is parsed far faster as one text.
	return column + " IN (SELECT unnest('[" + string(list) + "]'::" + columnType + "[]))"
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
