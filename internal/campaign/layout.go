package campaign

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/sheet"
)

// The columns that a campaign adds.
const (
	linkHeader  = "short_link"
	causeHeader = "short_link_error"
)

// urlHeaders are as sheet.Name gives them.
var urlHeaders = strings.Fields("url longurl originalurl destination destinationurl target targeturl link longlink website 网址 網址 链接 連結")

var formulaErrors = strings.Fields("#N/A #REF! #VALUE! #NAME? #DIV/0! #NUM! #NULL! #SPILL! #CALC!")

// layout says where things are in a sheet. A column that it lacks is -1.
type layout struct {
	// header has the Line 0 if the sheet has none, and it is made up.
	header sheet.Row
	// assumed says that nothing shows the header to be one, so that it may be somebody's row.
	assumed bool
	// sample has the first rows below the header.
	sample               []sheet.Row
	url, id, link, cause int
	template             template
}

func findHeader(s *sheet.Sheet, wanted []string) *layout {
	known := []string{sheet.Name(linkHeader)}
	for _, column := range wanted {
		// A column's number would be found in a row of data.
		if _, err := strconv.Atoi(column); err != nil {
			known = append(known, sheet.Name(column))
		}
	}
	l := &layout{url: -1, id: -1}
	var found bool
	l.header, found = s.Header(func(name string) bool { return slices.Contains(known, name) })
	if !found && slices.ContainsFunc(l.header.Cells, sheet.IsURL) {
		width := 0
		for _, row := range s.Head {
			width = max(width, len(row.Cells))
		}
		l.header = sheet.Row{Cells: make([]string, width)}
		for i := range width {
			l.header.Cells[i] = "column " + strconv.Itoa(i+1)
		}
	}
	l.assumed = !found && l.header.Line > 0
	l.sample = slices.DeleteFunc(slices.Clone(s.Head), func(row sheet.Row) bool { return row.Line <= l.header.Line })
	l.link, l.cause = l.added(linkHeader), l.added(causeHeader)
	return l
}

// added finds a column from an earlier run.
func (l *layout) added(header string) int {
	return slices.IndexFunc(l.header.Cells, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), header) })
}

func newLayout(s *sheet.Sheet, r *Request) (l *layout, err error) {
	var t template
	wanted := urlHeaders
	if r.URLColumn != "" {
		wanted = []string{r.URLColumn}
	} else if r.Template != "" {
		if t, err = parseTemplate(r.Template); err != nil {
			return nil, err
		}
		wanted = t.columns()
	}
	l = findHeader(s, append(slices.Clip(wanted), r.IDColumn))
	switch l.template = t; {
	case r.Template != "":
		err = t.bind(l.header)
	case r.URLColumn != "":
		l.url, err = l.header.Column("url_column", r.URLColumn)
	default:
		l.url, err = l.findURLs()
		l.assumed = false // It has no URL, where the rows have.
	}
	if err == nil && r.IDColumn != "" {
		l.id, err = l.header.Column("id_column", r.IDColumn)
	}
	if err == nil && l.url >= 0 && l.url == l.link {
		err = fault.Field("url_column", "the short links would replace the URLs; rename the column "+linkHeader)
	}
	return l, err
}

// findURLs goes by the headers, and failing that by the cells.
func (l *layout) findURLs() (int, error) {
	var named, filled []int
	for i, cell := range l.header.Cells {
		if slices.Contains(urlHeaders, sheet.Name(cell)) {
			named = append(named, i)
		}
		if i != l.link && slices.ContainsFunc(l.sample, func(row sheet.Row) bool { return sheet.IsURL(row.Cell(i)) }) {
			filled = append(filled, i)
		}
	}
	if len(named) == 0 {
		named = filled
	}
	switch len(named) {
	case 0:
		return -1, fault.Field("url_column", "no column has URLs; name one with --url-column, or give a --template. The columns are "+sheet.List(l.header.Cells))
	case 1:
		return named[0], nil
	}
	return -1, fault.Field("url_column", fmt.Sprintf("the URLs may be in %s or in %s; say which with --url-column",
		l.columnName(named[0]), l.columnName(named[1])))
}

func (l *layout) columnName(column int) string {
	if header := strings.TrimSpace(l.header.Text(column)); header != "" {
		return sheet.Quote(header)
	}
	return "column " + strconv.Itoa(column+1)
}

// addColumns puts those that the sheet lacks beyond its widest row, so that they cover no cell.
func (l *layout) addColumns(width int) {
	width = max(width, len(l.header.Cells))
	if l.link < 0 {
		l.link, width = width, width+1
	}
	if l.cause < 0 {
		l.cause = width
	}
}

// cells returns what the row had before any campaign, each under its header, in an order that moving columns does not change.
func (l *layout) cells(row sheet.Row) (own []string) {
	for i := range row.Cells {
		if cell := strings.TrimSpace(row.Text(i)); cell != "" && i != l.link && i != l.cause {
			own = append(own, sheet.Name(l.header.Cell(i))+"="+cell)
		}
	}
	slices.Sort(own)
	return own
}

func (l *layout) value(row sheet.Row, column int) (string, error) {
	value := strings.TrimSpace(row.Text(column))
	if value == "" {
		return "", fault.New(fault.Invalid, "empty_cell", "the row has nothing in "+l.columnName(column))
	}
	if slices.Contains(formulaErrors, value) {
		return "", fault.New(fault.Invalid, "formula_error", fmt.Sprintf("%s in %s is the error of a formula", sheet.Quote(value), l.columnName(column)))
	}
	if isRounded(value) {
		return "", fault.New(fault.Invalid, "rounded_number", fmt.Sprintf(
			"%s in %s is a number that a spreadsheet has rounded; format the column as text, and fill it again", sheet.Quote(value), l.columnName(column)))
	}
	return value, nil
}

// isRounded knows how Excel saves a number of twelve digits or more in CSV, such as 8.6138E+12.
func isRounded(value string) bool {
	digits, exponent, found := strings.Cut(value, "E+")
	return found && digits != "" && len(digits) <= len("1.23456") && len(exponent) == 2 && strings.Trim(digits+exponent, "0123456789.,") == ""
}

const shiftedCause = "a cell lies beyond the headers, so another may have been split; put text that has the delimiter in quotes, or give the column a header"

// isShifted reports a row of a text file that is wider than the headers. In a returned sheet only its cause shows that.
func (l *layout) isShifted(row sheet.Row) bool {
	refused := strings.HasPrefix(row.Text(l.cause), shiftedCause)
	for i, cell := range row.Cells {
		if strings.TrimSpace(cell) != "" && (i >= len(l.header.Cells) || refused && i != l.cause && strings.TrimSpace(l.header.Cell(i)) == "") {
			return row.Kinds == nil
		}
	}
	return false
}

// read returns a row's destination and ID.
func (l *layout) read(row sheet.Row) (url, id string, err error) {
	if row.Refusal != nil {
		return "", "", row.Refusal
	}
	if next := l.url + 1; l.url >= 0 && row.Kinds == nil && strings.TrimSpace(row.Cell(next)) != "" && strings.TrimSpace(l.header.Cell(next)) == "" {
		return "", "", sheet.Broken("the cell after the URL has no header, so it may be a part of the URL; put the URL in quotes, or give the column a header")
	}
	if l.isShifted(row) {
		return "", "", sheet.Broken(shiftedCause)
	}
	if l.id >= 0 {
		if id, err = l.value(row, l.id); err != nil {
			return "", "", err
		}
	}
	if l.url < 0 {
		url, err = l.template.fill(func(column int) (string, error) { return l.value(row, column) })
		return url, id, err
	}
	url, err = l.value(row, l.url)
	return url, id, err
}
