package warehouse

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"sort"
	"sync"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/google/uuid"

	"github.com/jaunt/jaunt/internal/click"
)

func (d *DuckDB) StoredTo(ctx context.Context, journal string) (position uint64, err error) {
	err = d.use(ctx, func(ctx context.Context, e *engine) error {
		e.writer.mu.Lock()
		defer e.writer.mu.Unlock()
		position, _, err = e.writer.storedTo(ctx, journal)
		return err
	})
	return position, err
}

func (d *DuckDB) Append(ctx context.Context, b *click.Batch) error {
	journal, err := uuid.Parse(b.Journal)
	if err != nil {
		return fmt.Errorf("the batch's journal %q: %w", b.Journal, err)
	}
	return d.useToCommit(ctx, func(ctx context.Context, e *engine) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A batch is brief, and an interrupt could break the checkpoint that its commit may run.
		return e.writer.append(context.WithoutCancel(ctx), journal, b)
	})
}

// writer is the one connection that changes the file.
type writer struct {
	mu   sync.Mutex
	conn *duckdb.Conn
	// dictionary is nil until needed, and after a failure, which leaves open whether its last texts are in the file.
	dictionary *dictionary
}

func newWriter(ctx context.Context, connector *duckdb.Connector) (*writer, error) {
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &writer{conn: conn.(*duckdb.Conn)}, nil
}

func (w *writer) close() error { return w.conn.Close() }

func (w *writer) answers(ctx context.Context) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, _, err := w.storedTo(ctx, uuid.Nil.String())
	return err == nil
}

func (w *writer) exec(ctx context.Context, statement string, arguments ...driver.NamedValue) error {
	_, err := w.conn.ExecContext(ctx, statement, arguments)
	return err
}

func (w *writer) storedTo(ctx context.Context, journal string) (position uint64, known bool, err error) {
	return w.number(ctx, "SELECT stored_to FROM warehouse.positions WHERE journal = $1::VARCHAR::UUID",
		driver.NamedValue{Ordinal: 1, Value: journal})
}

// number runs a query for at most one UBIGINT.
func (w *writer) number(ctx context.Context, query string, arguments ...driver.NamedValue) (uint64, bool, error) {
	rows, err := w.conn.QueryContext(ctx, query, arguments)
	if err != nil {
		return 0, false, err
	}
	defer rows.Close()
	row := make([]driver.Value, 1)
	if err := rows.Next(row); errors.Is(err, io.EOF) {
		return 0, false, nil
	} else if err != nil {
		return 0, false, err
	}
	return row[0].(uint64), true, nil
}

func (w *writer) append(ctx context.Context, journal uuid.UUID, b *click.Batch) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	saved, known, err := w.storedTo(ctx, b.Journal)
	if err != nil || saved >= b.To {
		return err
	}
	if err := w.exec(ctx, "BEGIN"); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			w.dictionary = nil
			_ = w.exec(ctx, "ROLLBACK") // a failed commit has already ended the transaction
		}
	}()
	if err := w.insert(ctx, journal, rowsFrom(b, saved), b.Texts); err != nil {
		return err
	}
	save := "INSERT INTO warehouse.positions VALUES ($1::VARCHAR::UUID, $2)"
	if known {
		save = "UPDATE warehouse.positions SET stored_to = $2 WHERE journal = $1::VARCHAR::UUID"
	}
	err = w.exec(ctx, save, driver.NamedValue{Ordinal: 1, Value: b.Journal}, driver.NamedValue{Ordinal: 2, Value: b.To})
	if err != nil {
		return err
	}
	return w.exec(ctx, "COMMIT")
}

func rowsFrom(b *click.Batch, position uint64) []click.Row {
	return b.Rows[sort.Search(len(b.Rows), func(i int) bool { return b.Rows[i].Offset >= position }):]
}

func (w *writer) insert(ctx context.Context, journal uuid.UUID, rows []click.Row, texts []string) (err error) {
	if w.dictionary == nil {
		if w.dictionary, err = w.loadDictionary(ctx); err != nil {
			return err
		}
	}
	ids, first, added, err := w.dictionary.numberTexts(texts)
	if err != nil {
		return err
	}
	if err := appendTexts(w.conn, first, added); err != nil {
		return err
	}
	return appendClicks(w.conn, journal, rows, ids)
}
