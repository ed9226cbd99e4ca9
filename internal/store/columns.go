package store

import (
	"database/sql"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/merge"
)

// textTable is a table as package merge sees it: with each column as text. What cannot be converted panics, which
// undoes the write.
type textTable[K rowKey[K], R any] struct {
	*table[K, R]
	tx *Tx
	// store and drop replace the overlay's put and remove, for a table that others are derived from.
	store, drop func(*Tx, R)
}

func textOf(field any) string {
	value, err := argument(field)
	if err != nil {
		panic(err)
	}
	switch v := value.(type) {
	case int64:
		if v != 0 {
			return strconv.FormatInt(v, 10)
		}
	case string:
		return v
	case []byte:
		return base64.StdEncoding.EncodeToString(v)
	}
	return ""
}

func setFromText(field any, text string) (err error) {
	var number int64
	zero, _ := argument(field)
	if _, isNumber := zero.(int64); isNumber && text != "" {
		if number, err = strconv.ParseInt(text, 10, 64); err != nil {
			return err
		}
	}
	switch f := field.(type) {
	case *int64:
		*f = number
	case *bool:
		*f = number != 0
	case *string:
		*f = text
	case *[]byte:
		*f, err = base64.StdEncoding.DecodeString(text)
	case *micros:
		err = f.Scan(number)
	case sql.Scanner:
		err = f.Scan(text)
	}
	return err
}

func (t *table[K, R]) asText(record *R) merge.Row {
	if record == nil {
		return merge.Row{}
	}
	fields := t.fields(record, make([]any, 0, len(t.columns)))
	key, row := make([]string, len(t.keyColumns)), make(merge.Columns, len(fields))
	for i, field := range fields {
		if text := textOf(field); i < len(key) {
			key[i] = text
		} else if text != "" {
			row[t.columns[i]] = text
		}
	}
	return merge.Row{Key: merge.JoinKey(key...), Columns: row}
}

// fromText fills only the key without a row.
func (t *table[K, R]) fromText(key string, row merge.Columns) *R {
	record := new(R)
	parts := strings.SplitN(key, "\t", len(t.keyColumns))
	if len(parts) < len(t.keyColumns) {
		panic(fmt.Errorf("a key of %s has %d parts", t.name, len(parts)))
	}
	for i, field := range t.fields(record, make([]any, 0, len(t.columns))) {
		text := row[t.columns[i]]
		if i < len(parts) {
			text = parts[i]
		} else if text == "" && row == nil {
			break
		}
		if err := setFromText(field, text); err != nil {
			panic(fmt.Errorf("%s.%s: %w", t.name, t.columns[i], err))
		}
	}
	return record
}

func (t textTable[K, R]) keyOf(key string) K { return t.key(t.fromText(key, nil)) }

func (t textTable[K, R]) Want(key string) { t.in(t.tx).want(t.keyOf(key)) }

func (t textTable[K, R]) Get(key string) merge.Columns {
	return t.asText(t.in(t.tx).load(t.keyOf(key)).record).Columns
}

func (t textTable[K, R]) Put(key string, row merge.Columns) bool {
	rows, record := t.in(t.tx), t.fromText(key, row)
	old := rows.load(t.key(record)).record
	switch {
	case row == nil && old == nil, row != nil && old != nil && maps.Equal(t.asText(old).Columns, t.asText(record).Columns):
		return false
	case row == nil && t.drop != nil:
		t.drop(t.tx, *old)
	case row == nil:
		rows.remove(t.key(record))
	case t.store != nil:
		t.store(t.tx, *record)
	default:
		rows.put(*record)
	}
	return true
}

func (t textTable[K, R]) Where(column string, value int64) (found []merge.Row) {
	rows := t.in(t.tx)
	for _, record := range selectIn(t.tx, t.table, "WHERE "+column+" = ?", value) {
		rows.want(t.key(&record))
	}
	rows.fetchWanted()
	// The overlay also holds what earlier writes of this group did.
	at, wanted := slices.Index(t.columns, column), textOf(&value)
	var fields []any
	for _, s := range rows.slots {
		if s.record != nil {
			if fields = t.fields(s.record, fields[:0]); textOf(fields[at]) == wanted {
				found = append(found, t.asText(s.record))
			}
		}
	}
	slices.SortFunc(found, func(a, b merge.Row) int { return strings.Compare(a.Key, b.Key) })
	return found
}

func (t textTable[K, R]) After(key string, first bool, limit int) (found []merge.Row) {
	var after K
	if !first {
		after = t.keyOf(key)
	}
	records := t.after(t.tx, after, first, limit)
	if t.cold != nil {
		// Nothing moves between the two reads, since the transaction has the region's turn.
		records = append(records, t.cold.after(t.tx, after, first, limit)...)
		slices.SortFunc(records, func(a, b R) int { return t.key(&a).compare(t.key(&b)) })
	}
	for _, record := range records[:min(len(records), limit)] {
		found = append(found, t.asText(&record))
	}
	return found
}

// after reads committed records in the order of their keys.
func (t *table[K, R]) after(tx *Tx, key K, first bool, limit int) []R {
	columns := strings.Join(t.keyColumns, ", ")
	order, values := " ORDER BY "+columns+" LIMIT ?", key.appendTo(nil)
	if first {
		return selectIn(tx, t, order, limit)
	}
	if !tx.engine.inlineIndexes {
		return selectIn(tx, t, "WHERE ("+columns+") > ("+repeated("?", ", ", len(values))+")"+order, append(values, limit)...)
	}
	// MySQL uses no index for a comparison of row values.
	var choices []string
	var args []any
	for i := range t.keyColumns {
		choices = append(choices, "("+strings.Join(t.keyColumns[:i+1], " = ? AND ")+" > ?)")
		args = append(args, values[:i+1]...)
	}
	return selectIn(tx, t, "WHERE "+strings.Join(choices, " OR ")+order, append(args, limit)...)
}
