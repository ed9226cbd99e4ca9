package files

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/sheet"
	"github.com/jaunt/jaunt/internal/text"
)

// listKind marks a cell that sheet.JoinTags has made of an array.
const listKind = sheet.Boolean + 1

// maxUnknown bounds the members that get a column only to be named in a message.
const maxUnknown = 50

// objects makes rows of JSON objects. Each name gets a column when it is first met, and a.b stands for b within a.
type objects struct {
	header  sheet.Row
	columns map[string]int
	known   func(name string) bool
	unknown int
}

func openJSON(file *sheet.Decoded, mapping map[string]string) (*table, error) {
	read, kind := chooseReader(file)
	o := &objects{header: sheet.Row{Line: 1}, columns: map[string]int{}, known: known(mapping)}
	t := &table{kind: kind}
	t.rows = func(progress *sheet.Meter) iter.Seq2[sheet.Row, error] {
		return func(yield func(sheet.Row, error) bool) {
			decoder := new(jsontext.Decoder)
			err := read(file.Reader(progress), func(line int64, value []byte) error {
				row := o.row(decoder, value)
				if row.Line = line; !yield(row, nil) {
					return errEnough
				}
				return nil
			})
			if err != nil && !errors.Is(err, errEnough) {
				yield(sheet.Row{}, err)
			}
		}
	}
	// Any object may be the first with a member, so the header is known only at the end.
	for row, err := range t.rows(new(sheet.Meter)) {
		if err != nil {
			return nil, err
		}
		if t.head == nil {
			t.head = []sheet.Row{row}
		}
	}
	switch t.header = o.header; {
	case t.head == nil:
		return nil, unreadable("the JSON holds no links")
	case len(t.header.Cells) == 0 && t.head[0].Refusal != nil:
		return nil, unreadable(fmt.Sprintf("line %d: %v", t.head[0].Line, t.head[0].Refusal))
	}
	return t, nil
}

func (o *objects) row(decoder *jsontext.Decoder, value []byte) sheet.Row {
	row := sheet.Row{Cells: make([]string, len(o.header.Cells)), Kinds: make([]sheet.Kind, len(o.header.Cells))}
	var err error
	switch kind := jsontext.Value(value).Kind(); {
	case value == nil:
		err = errors.New("the line is longer than 1 MiB")
	case !utf8.Valid(value):
		return sheet.Row{Refusal: sheet.ErrBytes}
	case !jsontext.Value(value).IsValid(jsontext.AllowDuplicateNames(true)):
		err = errors.New("the row is not valid JSON: " + cause(json.Unmarshal(value, new(jsontext.Value), jsontext.AllowDuplicateNames(true))))
	case kind == '"':
		err = o.set(&row, "url", value)
	case kind == '{':
		decoder.Reset(bytes.NewBuffer(value), lenient...)
		err = o.members(&row, "", decoder)
	default:
		err = errors.New("the row is neither a JSON object nor a URL")
	}
	if err == nil && row.Blank() {
		err = errors.New("the row has nothing of a link")
	}
	if err != nil {
		return sheet.Row{Refusal: sheet.Broken(err.Error())}
	}
	return row
}

func (o *objects) members(row *sheet.Row, prefix string, decoder *jsontext.Decoder) error {
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' {
		var token jsontext.Token
		if token, err = decoder.ReadToken(); err != nil {
			break
		}
		name := prefix + token.String()
		var value jsontext.Value
		if value, err = decoder.ReadValue(); err == nil {
			err = o.set(row, name, value)
		}
		if err == nil && prefix == "" && value.Kind() == '{' {
			err = o.members(row, name+".", jsontext.NewDecoder(bytes.NewBuffer(value), lenient...))
		}
	}
	return err
}

// column is -1 for a member that is passed over.
func (o *objects) column(member string) int {
	if column, found := o.columns[member]; found {
		return column
	}
	name := sheet.Name(member)
	if column, found := o.columns[name]; found {
		if len(o.columns) < 1000 && len(member) < 100 {
			o.columns[member] = column
		}
		return column
	}
	if !o.known(name) {
		if o.unknown == maxUnknown || len(member) > 100 {
			return -1
		}
		o.unknown++
	}
	o.columns[name] = len(o.header.Cells)
	o.header.Cells = append(o.header.Cells, text.Excerpt(member))
	return o.columns[name]
}

func (o *objects) set(row *sheet.Row, member string, value jsontext.Value) error {
	column := o.column(member)
	if column < 0 {
		return nil
	}
	for len(row.Cells) <= column {
		row.Cells, row.Kinds = append(row.Cells, ""), append(row.Kinds, sheet.Text)
	}
	cell, kind := cellOf(value)
	switch before := row.Cells[column]; {
	case before == "":
		row.Cells[column], row.Kinds[column] = cell, kind
	case cell != "" && cell != before && o.known(sheet.Name(member)):
		return fmt.Errorf("the row has two values for %s", sheet.Quote(member))
	}
	return nil
}

func cellOf(value jsontext.Value) (string, sheet.Kind) {
	switch value.Kind() {
	case 'n':
		return "", sheet.Text
	case '"':
		plain, _ := jsontext.AppendUnquote(nil, value) // The row has been found valid.
		return string(plain), sheet.Text
	case '0':
		if number, err := strconv.ParseFloat(string(value), 64); err == nil && bytes.ContainsAny(value, "eE") {
			return strconv.FormatFloat(number, 'f', -1, 64), sheet.Number
		}
		return string(value), sheet.Number
	case '[':
		if list, ok := texts(value); ok {
			return sheet.JoinTags(list), listKind
		}
	}
	return string(value), sheet.Text
}

// texts reads an array of texts, of numbers, or of objects with a name as Dub's tags are.
func texts(array []byte) (list []string, ok bool) {
	var values []jsontext.Value
	if json.Unmarshal(array, &values) != nil {
		return nil, false
	}
	for _, value := range values {
		var named struct {
			Name string `json:"name"`
		}
		switch value.Kind() {
		case '[':
			return nil, false
		case '{':
			if json.Unmarshal(value, &named) != nil || named.Name == "" {
				return nil, false
			}
		default:
			named.Name, _ = cellOf(value)
		}
		if strings.TrimSpace(named.Name) != "" {
			list = append(list, named.Name)
		}
	}
	return list, true
}
