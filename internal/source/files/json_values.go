package files

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/sheet"
)

// lenient leaves bad bytes and repeated names to the row that has them. Looking for repeats would also take memory.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// wrappers are the members under which answers of APIs keep their links, as sheet.Name has them.
var wrappers = []string{"links", "shorturls", "data", "items", "urls", "results", "records", "rows", "redirects"}

// valueReader gives the JSON of each link with its line. A value is good until the next.
type valueReader func(text io.Reader, yield func(line int64, value []byte) error) error

// eachLine reads JSON Lines. A line that is too long is given as nil.
func eachLine(text io.Reader, yield func(int64, []byte) error) error {
	lines := sheet.NewLines(text)
	for {
		line, more := lines.Next()
		if !more || lines.Err() != nil {
			return lines.Err()
		}
		var err error
		if value := strings.Trim(line.Text, " \t\uFEFF"); line.TooLong {
			err = yield(line.Number, nil)
		} else if value != "" {
			err = yield(line.Number, []byte(strings.TrimSuffix(value, ",")))
		}
		if err != nil {
			return err
		}
	}
}

// chooseReader looks at the start of the text.
func chooseReader(text *sheet.Decoded) (read valueReader, kind string) {
	// A page of an API may be on one line too, so wrappers are looked for first.
	probe := newDocument(text.Reader(new(sheet.Meter)), func(int64, []byte) error { return errEnough })
	first := probe.decoder.PeekKind()
	if _ = probe.walk(0); first == '[' || probe.found && !startsWithLink(text) { // Reading it in earnest reports what is wrong.
		return func(text io.Reader, yield func(int64, []byte) error) error {
			d := newDocument(text, yield)
			return d.each(func() error { return d.walk(0) })
		}, "json"
	}
	var whole, all int
	_ = eachLine(text.Reader(new(sheet.Meter)), func(_ int64, value []byte) error {
		if bytes.HasPrefix(value, []byte("{")) && jsontext.Value(value).IsValid(lenient...) {
			whole++
		}
		if all++; all == 20 {
			return errEnough
		}
		return nil
	})
	if whole*2 >= all {
		return eachLine, "jsonl"
	}
	return func(text io.Reader, yield func(int64, []byte) error) error {
		d := newDocument(text, yield)
		return d.each(d.give)
	}, "json"
}

// startsWithLink tells a link with a list of its own from a wrapper.
func startsWithLink(text *sheet.Decoded) bool {
	var members map[string]jsontext.Value
	if json.UnmarshalDecode(newDocument(text.Reader(new(sheet.Meter)), nil).decoder, &members) != nil {
		return false
	}
	for name, value := range members {
		if value.Kind() == '"' && slices.Contains(strings.Fields(fields[url].aliases), sheet.Name(name)) {
			return true
		}
	}
	return false
}

// document is one JSON value or several in a row, such as pages.
type document struct {
	decoder *jsontext.Decoder
	from    io.Reader
	yield   func(int64, []byte) error
	// read and breaks count the bytes and the line breaks that the decoder has taken.
	read, breaks int64
	// found says that a list of links has been entered.
	found bool
}

func newDocument(text io.Reader, yield func(int64, []byte) error) *document {
	d := &document{from: text, yield: yield}
	d.decoder = jsontext.NewDecoder(d, lenient...)
	return d
}

func (d *document) Read(p []byte) (int, error) {
	if d.read-d.decoder.InputOffset() > sheet.MaxRow {
		return 0, errors.New("a value is longer than 1 MiB")
	}
	n, err := d.from.Read(p[:min(len(p), 4096)])
	d.read += int64(n)
	d.breaks += breaks(p[:n])
	return n, err
}

func breaks(text []byte) int64 { return int64(bytes.Count(text, []byte("\n"))) }

func (d *document) line() int64 { return 1 + d.breaks - breaks(d.decoder.UnreadBuffer()) }

func (d *document) each(step func() error) error {
	for {
		switch err := step(); {
		case err == io.EOF: //nolint:errorlint // Only the bare one is the clean end.
			return nil
		case errors.Is(err, errEnough):
			return err
		case err != nil:
			line := d.line()
			if syntax, is := errors.AsType[*jsontext.SyntacticError](err); is {
				unread := d.decoder.UnreadBuffer()
				line += breaks(unread[:min(int64(len(unread)), max(0, syntax.ByteOffset-d.decoder.InputOffset()))])
			}
			return malformed("JSON", line, err)
		}
	}
}

func (d *document) give() error {
	value, err := d.decoder.ReadValue()
	if err != nil {
		return err
	}
	return d.yield(d.line()-breaks(value), value)
}

// walk gives the elements of an array, and looks into an object for wrappers.
func (d *document) walk(depth int) error {
	kind := d.decoder.PeekKind()
	if kind != '[' && kind != '{' || depth > 3 {
		return d.decoder.SkipValue()
	}
	_, err := d.decoder.ReadToken()
	for d.found = d.found || kind == '['; err == nil && kind == '[' && d.decoder.PeekKind() != ']'; {
		err = d.give()
	}
	for err == nil && kind == '{' && d.decoder.PeekKind() != '}' {
		var token jsontext.Token
		if token, err = d.decoder.ReadToken(); err != nil {
			break
		}
		switch name := token.String(); {
		case slices.Contains(wrappers, sheet.Name(name)):
			err = d.walk(depth + 1)
		// YOURLS's API numbers its links in an object.
		case depth == 1 && strings.HasPrefix(name, "link_") && d.decoder.PeekKind() == '{':
			d.found, err = true, d.give()
		default:
			err = d.decoder.SkipValue()
		}
	}
	if err == nil {
		_, err = d.decoder.ReadToken()
	}
	return err
}
