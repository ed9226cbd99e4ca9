package yourlsdump

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/source"
)

// value is empty for NULL, and for a column that the table lacks.
type value struct {
	bytes []byte
	// flaw says why it cannot be read.
	flaw string
}

// row holds the values of a role's columns, in memory that the next row uses again.
type row struct {
	table  *table
	values [mostColumns]value
	zone   *time.Location
	// latin1 says that the dump was written in that character set.
	latin1 bool
}

func (d *dump) readTable(ctx context.Context, t *table, each func(source.Item) error, onRead func(int64)) error {
	content, err := openContent(io.NewSectionReader(d.file, 0, d.file.Size()), d.encoding, t.first.offset)
	if err != nil {
		return err
	}
	w := &walker{lexer: newLexer(ctx, content, t.first), session: t.session}
	w.onRead = onRead
	r := &row{table: t}
	w.onInsert = func(name tableName, columns []string) error {
		if name != t.name {
			return nil
		}
		if r.zone, r.latin1 = d.zone, w.charset == "latin1"; t.zoned && w.zone != nil {
			r.zone = w.zone
		}
		return r.readAll(w.lexer, t.layoutFor(columns), each)
	}
	return w.walk(t.last + 1)
}

// readAll gives the rows of a statement.
func (r *row) readAll(l *lexer, places layout, each func(source.Item) error) error {
	for more := true; more; more = l.next() == ',' {
		if l.next() != '(' {
			return l.unexpected("a row")
		}
		line := l.position().line
		count, err := r.read(l, places)
		if err != nil {
			return err
		}
		var item source.Item
		if count == len(places) {
			item = r.table.role.item(r)
		} else {
			item.Refusal = fault.New(fault.Invalid, "invalid_row",
				fmt.Sprintf("a row of %s has %d values for %d columns", r.table.name, count, len(places)))
		}
		item.Line = line
		if err := each(item); err != nil {
			return err
		}
	}
	// Whatever else follows would hide rows.
	if l.kind != ';' && !l.is("ON") && !l.is("AS") {
		return l.unexpected("a comma or a semicolon")
	}
	return nil
}

// read goes from a row's opening bracket to its closing one, and counts the values.
func (r *row) read(l *lexer, places layout) (count int, err error) {
	for i := range r.values {
		r.values[i] = value{bytes: r.values[i].bytes[:0]}
	}
	for l.kind != ')' {
		if count < len(places) && places[count] >= 0 {
			r.values[places[count]].read(l)
		} else {
			l.next()
			l.skipItem(nil)
		}
		if count++; l.kind != ',' && l.kind != ')' {
			return count, l.unexpected("a closing bracket")
		}
	}
	return count, nil
}

// read stops at the comma or bracket after the value.
func (v *value) read(l *lexer) {
	if l.next() == word && bytes.HasPrefix(l.text, []byte("_")) {
		// An introducer, such as _binary.
		l.next()
	}
	known := true
	switch {
	case l.kind == quoted:
		v.take(l)
	case l.kind == word && bytes.HasPrefix(l.text, []byte("0x")):
		v.takeHex(l, l.text[2:])
	case l.kind == word && isDigit(l.text[0]):
		v.take(l)
	case l.accept("NULL"):
	case l.accept("X"):
		if known = l.kind == quoted; known {
			v.takeHex(l, l.text)
		}
	case l.accept("UNHEX"):
		if known = l.kind == '('; known {
			l.next()
			v.takeHex(l, l.text)
			if known = l.kind == ')'; known {
				l.next()
			}
		}
	default:
		known = false
	}
	if !known || l.kind != ',' && l.kind != ')' {
		v.flaw = "is not a text, a whole number from 0 or NULL"
		l.skipItem(nil)
	}
}

const tooLong = "is longer than YOURLS can store"

func (v *value) take(l *lexer) {
	if v.bytes = append(v.bytes, l.text...); l.cut {
		v.flaw = tooLong
	}
	l.next()
}

func (v *value) takeHex(l *lexer, digits []byte) {
	var err error
	if v.bytes, err = hex.AppendDecode(v.bytes, digits); l.cut {
		v.flaw = tooLong
	} else if err != nil {
		v.flaw = "is not hexadecimal"
	}
	l.next()
}
