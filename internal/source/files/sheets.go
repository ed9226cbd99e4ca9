package files

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/sheet"
	"github.com/jaunt/jaunt/internal/source"
)

func openSheet(file *io.SectionReader, options source.Options) (*table, error) {
	how := sheet.Options{Encoding: options.Encoding, Delimiter: options.Delimiter, Worksheet: options.Worksheet}
	switch options.Format {
	case "urls":
		how.Delimiter = "none"
	case "tsv":
		how.Delimiter = cmp.Or(how.Delimiter, "tab")
	}
	s, err := sheet.Open(file, how)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(s.Head[:min(5, len(s.Head))], startsJSON); at > 0 && options.Format == "" {
		return nil, fault.Field("format", fmt.Sprintf("line %d starts JSON, so remove what is above it; or say --format csv", s.Head[at].Line))
	}
	// Rows that differ in length look like a list of URLs.
	if wide := slices.ContainsFunc(s.Head, isWide); !wide && how.Delimiter == "" && options.Format == bulk.name {
		options.Delimiter = ","
		return openSheet(file, options)
	}
	t := &table{kind: "csv", rows: s.Pass, head: s.Head, guessed: s.Guessed}
	switch {
	case s.Form.Workbook:
		t.kind = "xlsx"
	case s.Form.Delimiter == '\t':
		t.kind = "tsv"
	}
	header, found := s.Header(known(options.Columns))
	// A word that happens to be known makes no header of a row below the first URL.
	found = found && (header.Width() > 1 || !slices.ContainsFunc(s.Head, func(row sheet.Row) bool { return row.Line < header.Line && startsWithURL(row) }))
	headerless := !found && slices.ContainsFunc(header.Cells, sheet.IsURL)
	switch {
	case options.Format == bulk.name:
		t.asBulk()
	case options.Format == urlList.name:
		t.asList()
	case len(options.Columns) > 0 && headerless:
		t.numberColumns()
	case len(options.Columns) > 0 || found && isWide(header) || options.Format != "" && found:
		t.header = header
		t.refuseCutOff()
	case found && !slices.ContainsFunc(s.Head, isWide):
		t.asList()
	case !slices.ContainsFunc(s.Head, isWide) || headerless && startsWithURL(header):
		if err := t.asListOrBulk(s.Form); err != nil {
			return nil, err
		}
		if t.dialect == urlList && slices.ContainsFunc(s.Head, isWide) {
			options.Format = urlList.name
			return openSheet(file, options)
		}
	case headerless:
		return nil, fault.Field("column", fmt.Sprintf("the file has no header; number its columns, as in --column url=%d --column code=1",
			slices.IndexFunc(header.Cells, sheet.IsURL)+1))
	default:
		t.header = header
	}
	if t.dialect == urlList && options.Format == "" && !slices.ContainsFunc(s.Head, func(row sheet.Row) bool { return mayBeURL(row.Cell(0)) }) {
		return nil, fault.Field("format", fmt.Sprintf("no links were found in the file, which starts with %s; --format and --delimiter say how to read it",
			sheet.List(s.Head[0].Cells)))
	}
	return t, nil
}

func isWide(row sheet.Row) bool        { return row.Refusal == nil && row.Width() > 1 }
func startsWithURL(row sheet.Row) bool { return sheet.IsURL(row.Cell(0)) }

func startsJSON(row sheet.Row) bool {
	first := strings.TrimSpace(row.Cell(0))
	return first == "{" || first == "[" || strings.HasPrefix(first, `{"`) || strings.HasPrefix(first, `[{`)
}

// mayBeURL also takes example.com/page.
func mayBeURL(cell string) bool {
	host, _, _ := strings.Cut(strings.TrimSpace(cell), "/")
	return sheet.IsURL(cell) || strings.ContainsAny(strings.Trim(host, ".:"), ".:") && !strings.ContainsAny(host, " #{\"")
}

func (t *table) numberColumns() {
	for _, row := range t.head {
		for len(t.header.Cells) < len(row.Cells) {
			t.header.Cells = append(t.header.Cells, strconv.Itoa(len(t.header.Cells)+1))
		}
	}
}

// asBulk reads the input of YOURLS's Bulk Import and Shorten plug-in.
func (t *table) asBulk() {
	t.dialect, t.header = bulk, sheet.Row{Cells: []string{"url", "keyword", "title"}}
}

// asList passes over comments, and over headings above the first URL.
func (t *table) asList() {
	t.dialect, t.header = urlList, sheet.Row{Cells: []string{"url"}}
	rows := t.rows
	t.rows = func(progress *sheet.Meter) iter.Seq2[sheet.Row, error] {
		return func(yield func(sheet.Row, error) bool) {
			begun := false
			for row, err := range rows(progress) {
				begun = begun || row.Refusal != nil || mayBeURL(row.Cell(0))
				if (err != nil || begun && !strings.HasPrefix(strings.TrimSpace(row.Cell(0)), "#")) && !yield(row, err) {
					return
				}
			}
		}
	}
}

var errListOrBulk = fault.Field("format", "the file has no header, and what follows its URLs may be part of them or their codes; choose --format urls, "+
	"--format yourls-bulk for URL, code and title, or number the columns, as in --column url=1 --column title=2")

// asListOrBulk tells https://example.com/@52.5,13.4 from https://example.com,code,A title, where that can be done.
func (t *table) asListOrBulk(form sheet.Form) error {
	var coded, titled, spaced int
	for _, row := range t.head {
		cells := row.Cells
		if len(cells) == 1 && !form.Workbook {
			cells = strings.Split(cells[0], ",")
		}
		if len(cells) == 1 || !startsWithURL(row) {
			continue
		}
		isCode := !strings.ContainsFunc(strings.TrimSpace(cells[1]), func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
		})
		hasSpace := strings.Contains(strings.TrimSpace(strings.Join(cells[1:], "")), " ")
		switch {
		case isCode && hasSpace && row.Width() == 3:
			titled++
			fallthrough
		case isCode:
			coded++
		case hasSpace:
			spaced++
		}
	}
	switch separate := (form.Workbook || form.Delimiter == '\t') && slices.ContainsFunc(t.head, isWide); {
	case titled > 0 && spaced == 0 && coded*2 > len(t.head):
		t.asBulk()
	case separate || (coded+spaced)*5 >= len(t.head):
		return errListOrBulk
	default:
		t.asList()
	}
	return nil
}

func finishURL(_ *table, row sheet.Row, l *source.Link) error {
	if row.Width() > 1 || strings.Contains(l.URL.Value, "\t") || strings.Contains(l.URL.Value, ",") && strings.Contains(l.URL.Value, " ") {
		return sheet.Broken("the row has more than a URL; give the file a header, or number its columns with --column")
	}
	return nil
}

// refuseCutOff refuses a last row that lacks cells where all the first rows have them: the file has been cut off, perhaps
// within a URL or before a status.
func (t *table) refuseCutOff() {
	width := len(t.header.Cells)
	data := slices.DeleteFunc(slices.Clone(t.head), func(row sheet.Row) bool { return row.Line <= t.header.Line || row.Refusal != nil })
	if len(data) == 0 || t.header.Kinds != nil || slices.ContainsFunc(data[:len(data)-1], func(row sheet.Row) bool { return len(row.Cells) < width }) {
		return
	}
	rows := t.rows
	t.rows = func(progress *sheet.Meter) iter.Seq2[sheet.Row, error] {
		return func(yield func(sheet.Row, error) bool) {
			for row, err := range rows(progress) {
				if row.Unended && row.Refusal == nil && len(row.Cells) < width && !row.Blank() {
					row.Refusal = sheet.Broken(fmt.Sprintf("the file ends after %d of this row's %d cells; if it is whole, end the line", len(row.Cells), width))
				}
				if !yield(row, err) {
					return
				}
			}
		}
	}
}
