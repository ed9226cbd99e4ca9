package store

import (
	"context"
	"database/sql"
	"math/bits"
	"slices"
	"strings"
)

const (
	// Statements take their rows in powers of two up to this, so that few need preparing.
	maxStatementRows = 128
	// A statement of more than one row stays below this, since MySQL refuses a large packet.
	maxStatementBytes = 1 << 20
)

// table maps a record to its columns.
type table[K rowKey[K], R any] struct {
	name string
	// columns starts with those of the key.
	columns, keyColumns []string
	key                 func(*R) K
	// fields appends a pointer for each column.
	fields func(*R, []any) []any
	// rank is the table's place in the one order in which all transactions lock.
	rank int
	// cold is nil unless records may lie in a twin of the table instead.
	cold *table[K, R]
}

var tableCount int

func newTable[K rowKey[K], R any](name, keyColumns, otherColumns string, key func(*R) K, fields func(*R, []any) []any) *table[K, R] {
	tableCount++
	addReader(name, keyColumns, otherColumns, func() []any { return fields(new(R), nil) })
	return &table[K, R]{
		name: name, keyColumns: strings.Fields(keyColumns), columns: strings.Fields(keyColumns + " " + otherColumns),
		key: key, fields: fields, rank: tableCount - 1,
	}
}

// selectAll starts a query for whole records.
func (t *table[K, R]) selectAll() string {
	return "SELECT " + strings.Join(t.columns, ", ") + " FROM " + t.name
}

func (t *table[K, R]) scan(rows *sql.Rows, extra ...any) (*R, error) {
	record := new(R)
	return record, rows.Scan(append(t.fields(record, make([]any, 0, len(t.columns)+len(extra))), extra...)...)
}

// byKeys calls run with conditions that together select the keys.
func byKeys[K rowKey[K]](keyColumns []string, keys []K, run func(condition string, args []any) error) error {
	for chunk := range slices.Chunk(keys, maxStatementRows) {
		count := 1 << bits.Len(uint(len(chunk)-1))
		args := make([]any, 0, count*len(keyColumns))
		for i := range count {
			args = chunk[min(i, len(chunk)-1)].appendTo(args)
		}
		condition := keyColumns[0] + " IN (" + repeated("?", ", ", count) + ")"
		if len(keyColumns) > 1 {
			// Not every engine uses an index for a list of row values.
			condition = repeated("("+strings.Join(keyColumns, " = ? AND ")+" = ?)", " OR ", count)
		}
		if err := run(" WHERE "+condition, args); err != nil {
			return err
		}
	}
	return nil
}

func (t *table[K, R]) fetch(ctx context.Context, e *engine, q querier, keys []K, suffix string, found func(*R)) error {
	return byKeys(t.keyColumns, keys, func(condition string, args []any) error {
		return e.each(ctx, q, t.selectAll()+condition+suffix, args, func(rows *sql.Rows) error {
			record, err := t.scan(rows)
			if err == nil {
				found(record)
			}
			return err
		})
	})
}

// insert writes the records. A suffix may say what to do about those that are there.
func (t *table[K, R]) insert(tx *Tx, records []*R, suffix string) {
	head := tx.engine.insert + t.name + " (" + strings.Join(t.columns, ", ") + ") VALUES "
	row := "(" + repeated("?", ", ", len(t.columns)) + ")"
	args := make([]any, 0, min(len(records), maxStatementRows)*len(t.columns))
	for len(records) > 0 && tx.err == nil {
		count, size := min(len(records), maxStatementRows), 0
		args = args[:0]
		for _, record := range records[:powerOfTwoWithin(count)] {
			args = t.fields(record, args)
		}
		for i := 0; i < len(args) && tx.err == nil; i++ {
			args[i], tx.err = argument(args[i])
			if size += argumentBytes(args[i]); size > maxStatementBytes && i >= len(t.columns) {
				count = i / len(t.columns)
				break
			}
		}
		count = powerOfTwoWithin(count)
		tx.exec(head+repeated(row, ", ", count)+suffix, args[:count*len(t.columns)]...)
		records = records[count:]
	}
}

func (t *table[K, R]) deleteRows(tx *Tx, keys []K) {
	_ = byKeys(t.keyColumns, keys, func(condition string, args []any) error {
		tx.exec("DELETE FROM "+t.name+condition, args...)
		return tx.err
	})
}

func powerOfTwoWithin(n int) int { return 1 << (bits.Len(uint(n)) - 1) }

// overwriting returns the suffix for an insert that replaces the columns of rows that are there.
func (t *table[K, R]) overwriting(d *dialect, columns []string) string {
	settings := make([]string, len(columns))
	for i, c := range columns {
		settings[i] = c + " = " + d.proposed(c)
	}
	return d.upsert(t.keyColumns) + strings.Join(settings, ", ")
}

func (t *table[K, R]) valueColumns() []string { return t.columns[len(t.keyColumns):] }

// readRow reads one record outside any transaction.
func readRow[K rowKey[K], R any](ctx context.Context, e *engine, t *table[K, R], key K) (record R, found bool, err error) {
	err = t.readEither(ctx, e, []K{key}, func(r *R) { record, found = *r, true })
	return record, found, e.explain(err)
}

// readRows calls found for each key that has a record, in any order.
func readRows[K rowKey[K], R any](ctx context.Context, e *engine, t *table[K, R], keys []K, found func(*R)) error {
	return e.explain(t.readEither(ctx, e, keys, found))
}

// selectRows reads the records that the rest of a quick query selects.
func selectRows[K rowKey[K], R any](ctx context.Context, e *engine, t *table[K, R], rest string, args ...any) (records []R, err error) {
	err = e.read(ctx, t.selectAll()+" "+rest, args, t.collect(&records))
	return records, err
}

// selectIn is selectRows inside a transaction. It sees none of the writes that the overlays hold back.
func selectIn[K rowKey[K], R any](tx *Tx, t *table[K, R], rest string, args ...any) (records []R) {
	if tx.err == nil {
		tx.err = tx.engine.each(context.Background(), tx.sql, t.selectAll()+" "+rest+tx.engine.awaitingCommits(), args, t.collect(&records))
	}
	return records
}

func (t *table[K, R]) collect(records *[]R) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		record, err := t.scan(rows)
		*records = append(*records, *record)
		return err
	}
}
