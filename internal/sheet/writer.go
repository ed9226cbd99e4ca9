package sheet

import (
	"bufio"
	"cmp"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Writer streams a sheet. What it writes is whole only after Close, which leaves the destination open.
type Writer interface {
	// Write adds a row of text that no spreadsheet will run: in CSV each cell passes Guard.
	Write(cells ...string) error
	// Copy adds a row that was read, with every cell as it was. Cells that the caller has added or set are not guarded.
	Copy(row Row) error
	Close() error
}

func NewWriter(to io.Writer, form Form) Writer {
	if form.Workbook {
		return newWorkbookWriter(to, form.Worksheet)
	}
	w := &delimitedWriter{delimiter: cmp.Or(form.Delimiter, ','), end: "\n"}
	// The other delimiters are quoted too, since a spreadsheet that splits at them would find a formula behind one.
	for _, b := range []byte{w.delimiter, ',', ';', '\t', '"', '\r', '\n'} {
		w.quoted[b] = true
	}
	if form.CRLF {
		w.end = "\r\n"
	}
	if form.UTF16 {
		w.encoder = transform.NewWriter(to, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder())
		to = w.encoder
	}
	w.out = bufio.NewWriterSize(to, 32<<10)
	if form.BOM || form.UTF16 {
		w.out.WriteString("\uFEFF")
	}
	if form.SepLine {
		w.out.WriteString("sep=" + string(w.delimiter) + w.end)
	}
	return w
}

// With returns a copy of the row that has a text in a column, which may lie beyond its end.
func (r Row) With(column int, text string) Row {
	cells := make([]string, max(len(r.Cells), column+1))
	copy(cells, r.Cells)
	r.Cells = cells
	if r.Kinds == nil {
		cells[column] = Guard(text)
		return r
	}
	kinds := make([]Kind, len(cells))
	copy(kinds, r.Kinds)
	cells[column], kinds[column], r.Kinds = text, Text, kinds
	return r
}

// delimitedWriter relies on bufio, which repeats its first error.
type delimitedWriter struct {
	out       *bufio.Writer
	encoder   io.WriteCloser
	delimiter byte
	end       string
	quoted    [256]bool
}

func (w *delimitedWriter) Write(cells ...string) error { return w.write(cells, true) }

func (w *delimitedWriter) Copy(row Row) error { return w.write(row.Cells, false) }

func (w *delimitedWriter) write(cells []string, guard bool) error {
	for i, cell := range cells {
		if i > 0 {
			w.out.WriteByte(w.delimiter)
		}
		if guard {
			cell = Guard(cell)
		}
		if w.needsQuotes(cell) {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		w.out.WriteString(cell)
	}
	_, err := w.out.WriteString(w.end)
	return err
}

func (w *delimitedWriter) needsQuotes(cell string) bool {
	for i := range len(cell) {
		if w.quoted[cell[i]] {
			return true
		}
	}
	return false
}

func (w *delimitedWriter) Close() error {
	if err := w.out.Flush(); err != nil || w.encoder == nil {
		return err
	}
	return w.encoder.Close()
}
