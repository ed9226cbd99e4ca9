package files

import (
	"cmp"
	"errors"
	"iter"
	"strings"

	"github.com/jaunt/jaunt/internal/sheet"
)

var errEnough = errors.New("enough")

// openXML reads what YOURLS's Import-Export plug-in writes, the only XML that is known.
func openXML(text *sheet.Decoded) (*table, error) {
	t := &table{dialect: yourls, header: sheet.Row{Cells: []string{"source", "target", "title", "hits", "timestamp"}}}
	t.rows = func(progress *sheet.Meter) iter.Seq2[sheet.Row, error] {
		return func(yield func(sheet.Row, error) bool) {
			x := sheet.NewXML(text.Reader(progress))
			err := x.Each(func(e sheet.Element) error {
				if x.Depth == 1 && e.Name.Local != "redirection" {
					return unreadable("the file is HTML or XML, but not an export of YOURLS; save it as CSV or .xlsx")
				}
				if e.Name.Local != "item" {
					return nil
				}
				row, err := readItem(x, e)
				if err == nil && !yield(row, nil) {
					return errEnough
				}
				return err
			})
			if err != nil && !errors.Is(err, errEnough) {
				yield(sheet.Row{}, malformed("XML", x.Line(), err))
			}
		}
	}
	for row, err := range t.rows(new(sheet.Meter)) {
		if err != nil {
			return nil, err
		}
		if t.head == nil {
			t.head = []sheet.Row{row}
		}
	}
	return t, nil
}

func readItem(x *sheet.XML, item sheet.Element) (sheet.Row, error) {
	var from, target, name, hits, created string
	line := x.Line()
	err := x.Each(func(e sheet.Element) (err error) {
		switch e.Name.Local {
		case "source":
			from, err = x.Text()
		case "action":
			target, err = x.Text()
		case "title":
			name, err = x.Text()
		case "statistic":
			hits, created = e.Get("count"), e.Get("access")
		}
		return err
	})
	return sheet.Row{Line: line, Cells: []string{cmp.Or(item.Get("id"), strings.TrimSpace(from)), target, strings.TrimSpace(name), hits, created}}, err
}
