package sheet

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// maxLines bounds how far a quote that is never closed is followed.
const maxLines = 500

// records takes delimited text apart. Unlike encoding/csv it goes back after a stray quote, which so costs one line
// and not all up to the next quote.
type records struct {
	lines *Lines
	// delimiter is empty for a single column.
	delimiter string
	// width is the usual number of cells, if that is known.
	width int
	// ahead are the lines that have been read and not yet given.
	ahead []Line
}

func (r *records) line(i int) (Line, bool) {
	if i == len(r.ahead) {
		line, more := r.lines.Next()
		if !more {
			return line, false
		}
		r.ahead = append(r.ahead, line)
	}
	return r.ahead[i], true
}

func (r *records) next() (Row, bool) {
	first, more := r.line(0)
	if !more {
		return Row{}, false
	}
	row := Row{Line: first.Number}
	cells, used, problem := r.parse(first.Text)
	switch {
	case first.TooLong:
		problem = "the line is longer than 1 MiB"
	case problem == "" && used > 1 && r.swallowsRows(used):
		problem = "a quote opens a cell that takes in the rows below it; remove the quote, or close it"
	}
	if problem != "" {
		cells, used, row.Refusal = r.splitPlainly(first.Text), 1, Broken(problem)
	}
	for _, line := range r.ahead[:used] {
		if !utf8.ValidString(line.Text) {
			row.Refusal = ErrBytes
		}
	}
	row.Cells, row.Unended = cells, r.ahead[used-1].End == ""
	r.ahead = r.ahead[:copy(r.ahead, r.ahead[used:])]
	return row, true
}

func (r *records) cut(text string) (cell, rest string, more bool) {
	if r.delimiter != "" {
		if at := strings.IndexByte(text, r.delimiter[0]); at >= 0 {
			return text[:at], text[at+1:], true
		}
	}
	return text, "", false
}

func (r *records) splitPlainly(text string) []string {
	if r.delimiter == "" {
		return []string{text}
	}
	return strings.SplitN(text, r.delimiter, maxCells)
}

// parse returns the cells of the record that starts with a text, and how many lines they take.
func (r *records) parse(rest string) (cells []string, used int, problem string) {
	cells, used = make([]string, 0, min(r.width, len(rest)+1)), 1
	size := len(rest)
	for more := true; more; {
		if len(cells) == maxCells {
			return nil, 0, fmt.Sprintf("the row has more than %d cells", maxCells)
		}
		var cell string
		inside, quoted := strings.CutPrefix(strings.TrimLeft(rest, " "), `"`)
		if !quoted {
			cell, rest, more = r.cut(rest)
			cells = append(cells, cell)
			continue
		}
		var above strings.Builder
		end := closingQuote(inside)
		for ; end < 0; end = closingQuote(inside) {
			line, found := r.line(used)
			if size += len(line.Text); !found || line.TooLong || used == maxLines || size > MaxRow {
				return nil, 0, fmt.Sprintf("the quote that opens cell %d is not closed", len(cells)+1)
			}
			above.WriteString(inside)
			above.WriteString(r.ahead[used-1].End)
			inside = line.Text
			used++
		}
		var after string
		if after, rest, more = r.cut(inside[end+1:]); strings.TrimSpace(after) != "" {
			return nil, 0, fmt.Sprintf(`cell %d has a stray quote; within a quoted cell a quote is written ""`, len(cells)+1)
		}
		cells = append(cells, strings.ReplaceAll(above.String()+inside[:end], `""`, `"`))
	}
	return cells, used, ""
}

func closingQuote(text string) int {
	for at := 0; ; at += 2 {
		next := strings.IndexByte(text[at:], '"')
		if next < 0 {
			return -1
		}
		if at += next; at+1 == len(text) || text[at+1] != '"' {
			return at
		}
	}
}

// swallowsRows tells two stray quotes from a cell of several lines: between them each line is a whole row.
func (r *records) swallowsRows(used int) bool {
	if r.width < 2 {
		return false
	}
	for _, line := range r.ahead[:used] {
		row := Row{Cells: r.splitPlainly(line.Text)}
		if len(row.Cells) != r.width || r.width < 4 && !row.hasURL() {
			return false
		}
	}
	return true
}
