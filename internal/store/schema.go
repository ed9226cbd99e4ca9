package store

import (
	"fmt"
	"strings"
)

type columnKind uint8

const (
	// number is a 64-bit integer. Times are microseconds since 1970, with 0 for none.
	number columnKind = iota
	// keyText may be indexed or sorted by, and compares as bytes.
	keyText
	longText
	binary
)

// column is never null.
type column struct {
	name string
	kind columnKind
	// maxBytes is for keyText.
	maxBytes int
}

type index struct {
	name    string
	columns []string
	// only leaves out the rows that no query looks for, on the engines that can.
	only string
}

// tableSchema has no auto-increment, no foreign key and no unique index but its primary key, which holds its
// shard key.
type tableSchema struct {
	name       string
	columns    []column
	primaryKey []string
	indexes    []index
	// wide says that rows are too large to be stored inside the primary key's index.
	wide bool
}

func numbers(names ...string) (columns []column) {
	for _, name := range names {
		columns = append(columns, column{name: name, kind: number})
	}
	return columns
}

func longTexts(names ...string) (columns []column) {
	for _, name := range names {
		columns = append(columns, column{name: name, kind: longText})
	}
	return columns
}

func keyTexts(maxBytes int, names ...string) (columns []column) {
	for _, name := range names {
		columns = append(columns, column{name: name, kind: keyText, maxBytes: maxBytes})
	}
	return columns
}

// create returns statements that may run again, since MySQL cannot roll back half a migration.
func (t tableSchema) create(d *dialect) []string {
	var parts, later []string
	for _, c := range t.columns {
		parts = append(parts, c.name+" "+d.columnType(c)+" NOT NULL")
	}
	parts = append(parts, "PRIMARY KEY ("+strings.Join(t.primaryKey, ", ")+")")
	for _, i := range t.indexes {
		columns := strings.Join(i.columns, ", ")
		statement := fmt.Sprintf("CREATE INDEX IF NOT EXISTS %s ON %s (%s)", i.name, t.name, columns)
		switch {
		case d.inlineIndexes:
			parts = append(parts, fmt.Sprintf("INDEX %s (%s)", i.name, columns))
		case i.only != "":
			later = append(later, statement+" WHERE "+i.only)
		default:
			later = append(later, statement)
		}
	}
	table := fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (\n  %s\n)%s", t.name, strings.Join(parts, ",\n  "), d.tableOptions(t))
	return append([]string{table}, later...)
}
