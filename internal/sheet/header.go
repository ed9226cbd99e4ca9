package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

// Name is what is compared of a header: its letters and digits, in lower case.
func Name(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(header))
}

// Header finds the header below any title rows, which are those with a lower Line. It is the row with the most cells
// whose Name is known. Without one, found is false, and the row is the first that is about as full as the rest.
func (s *Sheet) Header(known func(name string) bool) (header Row, found bool) {
	const mostTitles = 30
	rows := slices.DeleteFunc(slices.Clone(s.Head[:min(len(s.Head), mostTitles+1)]), func(row Row) bool { return row.Refusal != nil })
	most, fullest := 0, 0
	for _, row := range rows {
		count := 0
		for _, cell := range row.Cells {
			if name := Name(cell); name != "" && known(name) {
				count++
			}
		}
		// A row with a URL is data, even if it also has a title such as "Link".
		if count > 0 && cmp.Or(count-most, row.filled()-header.filled()) > 0 && !row.hasURL() {
			header, most = row, count
		}
		fullest = max(fullest, row.filled())
	}
	full := slices.IndexFunc(rows, func(row Row) bool { return row.filled()*2 > fullest || row.hasURL() })
	switch {
	case full < 0:
		return s.Head[0], false
	// One known word above a full row without a URL is a title.
	case most == 0 || header.filled() == 1 && rows[full].filled() > 1 && !rows[full].hasURL():
		return rows[full], false
	}
	return header, true
}

func (r Row) filled() (count int) {
	for _, cell := range r.Cells {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

func (r Row) hasURL() bool {
	for _, cell := range r.Cells {
		if IsURL(cell) {
			return true
		}
	}
	return false
}

// IsURL reports whether a cell starts with a scheme and two slashes.
func IsURL(cell string) bool {
	scheme, _, found := strings.Cut(strings.TrimSpace(cell), "://")
	return found && scheme != "" && !strings.ContainsFunc(scheme, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' && r != '-' && r != '.'
	})
}

// Column finds a column of a header by its text, or else by its number from 1. The result counts from 0. An error
// blames the field.
func (r Row) Column(field, wanted string) (int, error) {
	var exact, alike []int
	name := Name(wanted)
	for i := range r.Cells {
		if strings.TrimSpace(r.Text(i)) == wanted {
			exact = append(exact, i)
		}
		if name != "" && Name(r.Cells[i]) == name {
			alike = append(alike, i)
		}
	}
	switch number, err := strconv.Atoi(wanted); {
	case len(exact) == 1:
		return exact[0], nil
	case len(alike) == 1:
		return alike[0], nil
	case err == nil && number >= 1 && number <= len(r.Cells):
		return number - 1, nil
	case len(alike) > 1:
		return 0, fault.Field(field, fmt.Sprintf("columns %d and %d are both called %s; give the number of one", alike[0]+1, alike[1]+1, Quote(wanted)))
	}
	return 0, fault.Field(field, fmt.Sprintf("there is no column %s; line %d has %s", Quote(wanted), r.Line, List(r.Cells)))
}

// Quote shows the start of a value in a message.
func Quote(value string) string { return strconv.Quote(text.Excerpt(value)) }

// List shows the first of some values in a message.
func List(values []string) string {
	const most = 20
	var shown []string
	for _, value := range values[:min(most, len(values))] {
		shown = append(shown, Quote(value))
	}
	if len(values) > most {
		shown = append(shown, "…")
	}
	return strings.Join(shown, ", ")
}
