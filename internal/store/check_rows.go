package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/integrity"
	"github.com/jaunt/jaunt/internal/text"
)

// tableReader reads a table whatever its record is.
type tableReader struct {
	name string
	// columns starts with keyColumns.
	columns, keyColumns []string
	// fields returns a new pointer for each column.
	fields func() []any
}

// readers has one for each table. newTable fills it, so that none can be forgotten.
var readers = map[string]tableReader{}

func addReader(name, keyColumns, otherColumns string, fields func() []any) {
	if columns := strings.Fields(keyColumns + " " + otherColumns); len(columns) > len(readers[name].columns) {
		readers[name] = tableReader{name, columns, strings.Fields(keyColumns), fields}
	}
}

// beyond selects the keys that are higher than one.
func (t *tableReader) beyond(d *dialect, key []any) (condition string, args []any) {
	if !d.inlineIndexes {
		return "(" + strings.Join(t.keyColumns, ", ") + ") > (" + repeated("?", ", ", len(key)) + ")", key
	}
	// MySQL uses no index for a comparison of row values.
	var choices []string
	for i := range key {
		choices, args = append(choices, "("+strings.Join(t.keyColumns[:i+1], " = ? AND ")+" > ?)"), append(args, key[:i+1]...)
	}
	return "(" + strings.Join(choices, " OR ") + ")", args
}

// read visits the first rows of a selection in the order of their keys, each with the error of its reading.
func (t *tableReader) read(ctx context.Context, e *engine, q selection, limit int, visit func(key, fields []any, err error)) error {
	q.from = t.name
	q.where("1 = 1")
	query := fmt.Sprintf("SELECT %s%s ORDER BY %s LIMIT %d", strings.Join(t.columns, ", "), &q, strings.Join(t.keyColumns, ", "), limit)
	return e.read(ctx, query, q.args, func(rows *sql.Rows) error {
		// Columns are scanned in order, so the key is there even if a later one fails.
		fields := t.fields()
		failure := rows.Scan(fields...)
		if failure != nil && !isUnreadable(failure) {
			return failure
		}
		key := make([]any, len(t.keyColumns))
		for i := range key {
			var err error
			if key[i], err = argument(fields[i]); err != nil {
				return err
			}
		}
		visit(key, fields, failure)
		return nil
	})
}

func (t *tableReader) after(d *dialect, key []any) (q selection) {
	if key != nil {
		condition, args := t.beyond(d, key)
		q.where(condition, args...)
	}
	return q
}

// each visits all rows in batches. After each batch it calls done, while it holds no connection.
func (t *tableReader) each(ctx context.Context, e *engine, batch int, visit func(key []any, err error), done func() error) error {
	var last []any
	for count := batch; count == batch; {
		from := last
		count = 0
		err := t.read(ctx, e, t.after(e.dialect, from), batch, func(key, _ []any, err error) {
			count, last = count+1, key
			visit(key, err)
		})
		if err == nil && count > 0 && slices.Equal(from, last) {
			err = errors.New("its keys are out of order")
		}
		if err == nil {
			err = errors.Join(ctx.Err(), done())
		}
		if err != nil {
			return fmt.Errorf("the table %s: %w", t.name, err)
		}
	}
	return nil
}

// subject names a row. It shows little of a key that stands for a secret.
func (t *tableReader) subject(key []any) string {
	parts := make([]string, len(key))
	for i, value := range key {
		if written, isText := value.(string); isText && (t.keyColumns[i] == "hash" || t.keyColumns[i] == "fingerprint") {
			value = text.Shorten(written, 8)
		} else if isText {
			value = text.Excerpt(written)
		}
		parts[i] = fmt.Sprintf("%s=%#v", t.keyColumns[i], value)
	}
	return t.name + " (" + strings.Join(parts, ", ") + ")"
}

// CheckRows reads every row as the server would.
func (s *Store) CheckRows(ctx context.Context, r *integrity.Report) (failures error) {
	for _, name := range slices.Sorted(maps.Keys(readers)) {
		t := readers[name]
		failures = errors.Join(failures, t.each(ctx, s.engine, rowsPerRead/8, func(key []any, err error) {
			if r.Examine(1); err != nil {
				r.Addf(integrity.Damaged, "row_unreadable", t.subject(key), "%s", strings.TrimPrefix(err.Error(), "sql: "))
			}
		}, func() error { return nil }))
	}
	return failures
}

// CheckFile runs SQLite's own check of its pages and indexes.
func (e *engine) CheckFile(ctx context.Context, r *integrity.Report) error {
	if e.shared {
		return nil
	}
	r.Examine(1)
	err := e.eachSlow(ctx, e.reads, "PRAGMA integrity_check", nil, func(rows *sql.Rows) error {
		var problems string
		err := rows.Scan(&problems)
		for problem := range strings.Lines(problems) {
			if problem != "ok" && !strings.HasPrefix(problem, "***") {
				r.AddFileDamage(strings.TrimSpace(problem))
			}
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		r.AddFileDamage(err.Error())
	}
	return ctx.Err()
}

// IsCurrent reports whether Open would leave the database's format as it is.
func IsCurrent(ctx context.Context, o Options) (current bool, err error) {
	e, name, err := connect(ctx, &o)
	if err != nil {
		return false, fmt.Errorf("open the database %s: %w", name, err)
	}
	versions, err := e.numbers(ctx, "SELECT COALESCE(MAX(version_id), 0) FROM schema_versions")
	if err = errors.Join(err, e.close()); err != nil {
		return false, fmt.Errorf("the database %s is damaged, or holds no installation: %w", name, err)
	}
	return versions[0] >= int64(Format()), nil
}
