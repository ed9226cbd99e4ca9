package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
)

// A transaction of a copy holds about so much.
const rowsCopiedAtOnce, bytesCopiedAtOnce = 4096, 8 << 20

// copiedTable is a table as SQLite describes it, so that none can be forgotten.
type copiedTable struct {
	name           string
	columns, types []string
	key            []string
}

func describeTables(ctx context.Context, source *engine) (tables []copiedTable, err error) {
	err = source.read(ctx, `SELECT t.name, c.name, c.type, c.pk FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name <> 'schema_versions' AND t.name NOT LIKE 'sqlite%' ORDER BY t.name, c.pk`, nil, func(rows *sql.Rows) error {
		var table, column, kind string
		var placeInKey int
		if err := rows.Scan(&table, &column, &kind, &placeInKey); err != nil {
			return err
		}
		if len(tables) == 0 || tables[len(tables)-1].name != table {
			tables = append(tables, copiedTable{name: table})
		}
		t := &tables[len(tables)-1]
		if t.columns, t.types = append(t.columns, column), append(t.types, kind); placeInKey > 0 {
			t.key = append(t.key, column)
		}
		return nil
	})
	return tables, err
}

// from leaves out the mark of an unfinished copy.
func (t *copiedTable) from() string {
	if t.name == settingRows.name {
		return " FROM settings WHERE name NOT LIKE '" + copyMark + "%'"
	}
	return " FROM " + t.name
}

// each gives pointers to the values of every row.
func (t *copiedTable) each(ctx context.Context, e *engine, rest string, visit func(fields []any) error) error {
	return e.eachSlow(ctx, e.reads, "SELECT "+strings.Join(t.columns, ", ")+t.from()+rest, nil, func(rows *sql.Rows) error {
		fields := make([]any, len(t.types))
		for i, kind := range t.types {
			switch kind {
			case "INTEGER":
				fields[i] = new(int64)
			case "TEXT":
				fields[i] = new(string)
			default:
				fields[i] = new([]byte)
			}
		}
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		for _, field := range fields {
			// An empty blob is read as nil, which would be written as NULL.
			if blob, is := field.(*[]byte); is && *blob == nil {
				*blob = []byte{}
			}
		}
		return visit(fields)
	})
}

// A tableDigest stands for a table's rows in any order, within one process.
type tableDigest struct {
	rows int64
	sum  uint64
}

var digestSeed = maphash.MakeSeed()

func (t *copiedTable) digest(ctx context.Context, e *engine) (d tableDigest, err error) {
	var hash maphash.Hash
	err = t.each(ctx, e, "", func(fields []any) error {
		hash.SetSeed(digestSeed)
		for _, field := range fields {
			switch f := field.(type) {
			case *int64:
				maphash.WriteComparable(&hash, *f)
			case *string:
				maphash.WriteComparable(&hash, *f)
			case *[]byte:
				maphash.WriteComparable(&hash, string(*f))
			}
		}
		d.rows, d.sum = d.rows+1, d.sum+hash.Sum64()
		return nil
	})
	return d, err
}

// copy sends rows in the order of their keys, so the target's count says where to go on. If the source has changed
// since an earlier try, the digests differ and it starts over.
func (t *copiedTable) copy(ctx context.Context, source, target *engine, progress func(int64)) (int64, error) {
	want, err := t.digest(ctx, source)
	if err != nil {
		return 0, err
	}
	for mayStartOver := true; ; mayStartOver = false {
		var present int64
		if err := target.eachSlow(ctx, target.reads, "SELECT count(*)"+t.from(), nil, func(rows *sql.Rows) error { return rows.Scan(&present) }); err != nil {
			return 0, err
		}
		sendErr := t.send(ctx, source, target, present, progress)
		if sendErr != nil && target.classify(sendErr) != contended {
			return 0, sendErr
		}
		got, err := t.digest(ctx, target)
		if err != nil || got == want {
			return got.rows, err
		}
		if !mayStartOver {
			return 0, errors.Join(fmt.Errorf("its %d rows on the server are not the file's %d", got.rows, want.rows), sendErr)
		}
		emptying := "TRUNCATE TABLE " + t.name
		if t.name == settingRows.name {
			emptying = "DELETE" + t.from()
		}
		if _, err := target.writes.ExecContext(ctx, emptying); err != nil {
			return 0, err
		}
	}
}

func (t *copiedTable) send(ctx context.Context, source, target *engine, sent int64, progress func(int64)) error {
	into := &table[one[int64], []any]{name: t.name, columns: t.columns, fields: func(row *[]any, f []any) []any { return append(f, *row...) }}
	var batch []*[]any
	var size int
	flush := func() error {
		transaction, err := target.writes.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		tx := &Tx{engine: target, sql: transaction}
		if into.insert(tx, batch, ""); tx.err != nil {
			_ = transaction.Rollback() // The statement's error is the cause.
			return tx.err
		}
		sent, batch, size = sent+int64(len(batch)), slices.Delete(batch, 0, len(batch)), 0
		progress(sent)
		return transaction.Commit()
	}
	err := t.each(ctx, source, fmt.Sprintf(" ORDER BY %s LIMIT -1 OFFSET %d", strings.Join(t.key, ", "), sent), func(fields []any) error {
		for _, field := range fields {
			value, _ := argument(field) // It takes all three kinds.
			size += argumentBytes(value)
		}
		if batch = append(batch, &fields); len(batch) == rowsCopiedAtOnce || size > bytesCopiedAtOnce {
			return flush()
		}
		return nil
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return flush()
}
