package sheet

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/fault"
)

var delimiters = map[string]string{"comma": ",", "semicolon": ";", "tab": "\t", `\t`: "\t", "pipe": "|", "space": " ", "none": ""}

// layout is one way to read a text as a table.
type layout struct {
	text      *Decoded
	delimiter string
	sepLine   bool
	// width is the commonest number of cells, and fitting counts the first rows that have it.
	width, fitting int
}

func (l layout) rows(progress *Meter, yield func(Row) bool) error {
	r := records{lines: NewLines(l.text.Reader(progress)), delimiter: l.delimiter, width: l.width}
	if l.sepLine {
		r.lines.Next()
	}
	for {
		row, more := r.next()
		if err := r.lines.Err(); err != nil || !more || !yield(row) {
			return err
		}
	}
}

func openDelimited(file *io.SectionReader, options Options) (*Sheet, error) {
	text, err := Decode(file, options.Encoding)
	if err != nil {
		return nil, err
	}
	first, _ := NewLines(text.Reader(new(Meter))).Next()
	l := layout{text: text}
	// A spreadsheet that has saved the line again has padded or quoted it.
	if named := regexp.MustCompile(`^(?i)"?sep=([[:punct:]\t ])"?[,;\t ]*$`).FindStringSubmatch(first.Text); named != nil {
		l.sepLine, l.delimiter = true, named[1]
	}
	if options.Delimiter != "" {
		var known bool
		if l.delimiter, known = delimiters[strings.ToLower(options.Delimiter)]; !known {
			l.delimiter = options.Delimiter
		}
	}
	switch {
	case len(l.delimiter) > 1 || strings.ContainsAny(l.delimiter, "\"\r\n"):
		return nil, fault.Field("delimiter", "--delimiter takes comma, semicolon, tab, pipe, space, none or one ASCII character other than a quote")
	case l.sepLine || options.Delimiter != "":
		_, err = l.measure()
	default:
		l, err = l.sniff()
	}
	if err != nil {
		return nil, err
	}
	return &Sheet{rows: l.rows, Guessed: text.Guessed, Form: Form{
		Delimiter: cmp.Or(l.delimiter, ",")[0], SepLine: l.sepLine, CRLF: first.End != "\n", BOM: !text.plain,
		// Excel disregards the mark of UTF-8 before a sep= line.
		UTF16: text.wide || l.sepLine && !text.plain,
	}}, nil
}

// measure sets the width, and reports whether the delimiter makes a table of the text.
func (l *layout) measure() (table bool, err error) {
	rows, err := head(l.rows)
	rows = slices.DeleteFunc(rows, func(row Row) bool { return row.Refusal != nil })
	counts := map[int]int{}
	for _, row := range rows {
		width := len(row.Cells)
		if counts[width]++; width > 1 && cmp.Or(counts[width]-l.fitting, width-l.width) > 0 {
			l.width, l.fitting = width, counts[width]
		}
	}
	first := slices.IndexFunc(rows, func(row Row) bool { return len(row.Cells) > 1 })
	if first < 0 {
		return false, err
	}
	// Rows may lack their empty last cells, but a header has them all.
	if !rows[first].hasURL() {
		return first == 0 || len(rows)-first < 2*(len(rows)-counts[1]) && !slices.ContainsFunc(rows[:first], Row.hasURL), err
	}
	// URLs may hold any delimiter but a tab, so in a list of them a few mean nothing.
	return counts[1] == 0 || l.delimiter == "\t" || slices.ContainsFunc(rows, func(row Row) bool { return len(row.Cells) > 1 && !row.hasURL() }) &&
		!slices.ContainsFunc(rows, func(row Row) bool { return len(row.Cells) == 1 && row.hasURL() }), err
}

// sniff takes the delimiter that gives the most rows of one width, and then the widest.
func (l layout) sniff() (layout, error) {
	var tables []layout
	for _, delimiter := range []string{"\t", ",", ";", "|"} {
		candidate := l
		candidate.delimiter = delimiter
		table, err := candidate.measure()
		if err != nil {
			return l, err
		}
		if table {
			tables = append(tables, candidate)
		}
	}
	better := func(a, b layout) int { return cmp.Or(b.fitting-a.fitting, b.width-a.width) }
	slices.SortStableFunc(tables, better)
	switch {
	case len(tables) == 0:
		return l, nil
	case len(tables) > 1 && better(tables[0], tables[1]) == 0 && tables[0].delimiter != "\t":
		return l, fault.Field("delimiter", fmt.Sprintf("the cells may be separated by %q or by %q; say which with --delimiter",
			tables[0].delimiter, tables[1].delimiter))
	}
	return tables[0], nil
}
