// Package files reads the links in the files that other shorteners export, and in those that people make.
package files

import (
	"context"
	"io"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/sheet"
	"github.com/jaunt/jaunt/internal/source"
)

// Formats are what Options.Format may be.
var Formats = []string{"csv"}

// Open recognises a file.
func Open(file *io.SectionReader, options source.Options) (source.Source, error) {
	s, err := sheet.Open(file, sheet.Options{Encoding: options.Encoding, Delimiter: options.Delimiter, Worksheet: options.Worksheet})
	if err != nil {
		return nil, err
	}
	t := &table{Sheet: s}
	t.header, _ = s.Header(func(name string) bool { return name == "url" })
	if t.code, err = t.header.Column("column", "code"); fault.Is(err, fault.Invalid) {
		t.code = -1
	}
	t.url, err = t.header.Column("column", "url")
	return t, err
}

type table struct {
	*sheet.Sheet
	header    sheet.Row
	url, code int
}

func (t *table) Format() string  { return "csv" }
func (t *table) HasClicks() bool { return false }

func (t *table) Read(_ context.Context, each func(source.Item) error) error {
	for row, err := range t.Rows() {
		if err == nil && row.Line > t.header.Line && !row.Blank() {
			l := &source.Link{Address: source.Address{Code: row.Text(t.code)}}
			l.URL = optional.Of(row.Text(t.url))
			err = each(source.Item{Line: row.Line, Link: l, Refusal: row.Refusal})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
