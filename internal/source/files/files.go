// Package files reads the links in the files that other shorteners export, and in those that people make. Each kind of
// file is made a table, and one set of rules makes links of its rows.
package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/sheet"
	"github.com/jaunt/jaunt/internal/source"
)

// Formats are what Options.Format may be.
var Formats = []string{
	"bitly", "dub", "shlink", "yourls", "yourls-bulk", "kutt", "sink", "golink", "jaunt-csv", "csv", "tsv", "xlsx", "json", "jsonl", "urls",
}

// Noter is what Open's sources also are.
type Noter interface {
	// Notes say what has been assumed of the whole file or left out of it, one sentence each.
	Notes() []string
}

// table is a file of any kind, seen as rows.
type table struct {
	// kind is the name of the format if it is no product's.
	kind   string
	header sheet.Row
	rows   func(*sheet.Meter) iter.Seq2[sheet.Row, error]
	// head has the first rows.
	head []sheet.Row
	// keyed rows come from JSON or XML, where no spreadsheet has been at the values.
	keyed bool
	// guessed is the encoding, if it has been judged by the look of the text.
	guessed string

	dialect *dialect
	columns columns
	dates   sheet.Dates
	// surveyed says that every date has been looked at for its order.
	surveyed bool
	progress sheet.Meter
}

// Open recognises a file. It may read all of it, so that what spoils the whole is found before any link is stored.
func Open(file *io.SectionReader, options source.Options) (source.Source, error) {
	switch {
	case options.Format != "" && !slices.Contains(Formats, options.Format):
		return nil, fault.Field("format", fmt.Sprintf("--format does not know %s; it takes %s", sheet.Quote(options.Format), strings.Join(Formats, ", ")))
	case !slices.Contains([]string{"", "dmy", "mdy"}, options.DateOrder):
		return nil, fault.Field("date_order", "--date-order takes dmy or mdy")
	}
	t, err := openTable(file, options)
	if err != nil {
		return nil, err
	}
	if t.dialect == nil {
		t.dialect = recognise(t, options.Format)
	}
	if t.columns, err = bind(t, options.Columns); err != nil {
		return nil, err
	}
	t.dates = sheet.Dates{Order: options.DateOrder, Zone: options.Zone}
	t.surveyed = options.DateOrder != ""
	if !t.surveyed && slices.ContainsFunc(t.head, t.observe) {
		if err := t.survey(context.Background()); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func openTable(file *io.SectionReader, options source.Options) (*table, error) {
	// Opening a sheet decodes it too, so the whole file is surveyed here only if it may be something else.
	start := make([]byte, 1024)
	n, _ := file.ReadAt(start, 0) // Reading the rest reports a failure.
	start = bytes.TrimLeft(start[:n], "\xef\xbb\xbf\xff\xfe\x00 \t\r\n")
	asked := options.Format == "json" || options.Format == "jsonl"
	if slices.Contains([]string{"csv", "tsv", "xlsx", "urls"}, options.Format) || !asked && len(start) > 0 && !bytes.ContainsAny(start[:1], "[{<") {
		return openSheet(file, options)
	}
	text, err := sheet.Decode(file, options.Encoding)
	if err != nil {
		return nil, err
	}
	var first, second rune
	_, _ = fmt.Fscanf(skipSpace(text.Reader(new(sheet.Meter))), "%c%c", &first, &second) // What is missing stays zero.
	var t *table
	switch {
	case first == '<' && !asked:
		t, err = openXML(text)
	case asked || first == '{' || first == '[' && strings.ContainsRune("{[]\" \t\r\n", second):
		t, err = openJSON(text, options.Columns)
	default:
		return openSheet(file, options)
	}
	if err != nil {
		return nil, err
	}
	t.keyed, t.guessed = true, text.Guessed
	return t, nil
}

func skipSpace(text io.Reader) io.Reader {
	buffered := bufio.NewReader(text)
	for {
		if next, err := buffered.Peek(1); err != nil || next[0] > ' ' {
			return buffered
		}
		_, _ = buffered.Discard(1) // It is in the buffer.
	}
}

func (t *table) Format() string {
	if t.dialect.name == "" {
		return t.kind
	}
	return t.dialect.name
}

func (t *table) HasClicks() bool   { return false }
func (t *table) Progress() float64 { return t.progress.Share() }

func (t *table) Notes() (notes []string) {
	if t.guessed != "" {
		notes = append(notes, fmt.Sprintf("The file was read as %s; --encoding names another encoding.", t.guessed))
	}
	var unread []string
	for i, name := range t.header.Cells {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(t.columns.of[:], i) && !slices.Contains(t.columns.flags, i) {
			unread = append(unread, name)
		}
	}
	if len(unread) > 0 && t.dialect.name == "" {
		notes = append(notes, fmt.Sprintf("These columns were not read: %s; --column field=header reads one.", sheet.List(unread)))
	}
	return notes
}

func (t *table) observe(row sheet.Row) (unordered bool) {
	for _, f := range []field{createdAt, updatedAt, expiresAt, startsAt} {
		if row.Refusal == nil && t.dates.Observe(row.Line, t.value(row, f)) {
			unordered = true
		}
	}
	return unordered
}

func (t *table) survey(ctx context.Context) error {
	t.surveyed = true
	for row, err := range t.rows(new(sheet.Meter)) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		t.observe(row)
	}
	return t.dates.Settle()
}

func (t *table) Read(ctx context.Context, each func(source.Item) error) error {
	for row, err := range t.rows(&t.progress) {
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
		if row.Blank() || t.isHeading(row) {
			continue
		}
		// If the first rows had no dates, this may be the first with an order. Links have been given by now, so a file that
		// does not settle the order loses only the rows that depend on it.
		if !t.surveyed && t.observe(row) {
			if err := t.survey(ctx); err != nil && fault.From(err).Field != "date_order" {
				return err
			}
		}
		item := source.Item{Line: row.Line, Refusal: row.Refusal}
		if item.Refusal == nil {
			item.Link, item.Refusal = t.link(row)
		}
		if err := each(item); err != nil {
			return err
		}
	}
	return nil
}

// isHeading holds for title rows and the header, also where it comes again because files have been joined.
func (t *table) isHeading(row sheet.Row) bool {
	if t.keyed {
		return false
	}
	target := t.value(row, url)
	if row.Line <= t.header.Line {
		return !sheet.IsURL(target)
	}
	return t.header.Line > 0 && target != "" && strings.EqualFold(strings.TrimPrefix(target, "\uFEFF"), t.value(t.header, url))
}
