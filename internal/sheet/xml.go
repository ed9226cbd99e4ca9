package sheet

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

var errLongXML = errors.New("a tag or a text is longer than 1 MiB")

// XML gives tokens in bounded memory. It does not check that tags match, which would take a stack.
type XML struct {
	decoder *xml.Decoder
	source  *rationed
	// Depth counts the open elements.
	Depth int
}

// NewXML reads UTF-8, whatever the text declares.
func NewXML(text io.Reader) *XML {
	source := &rationed{from: text}
	decoder := xml.NewDecoder(bufio.NewReader(source))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	return &XML{decoder: decoder, source: source}
}

func (x *XML) next() (xml.Token, error) {
	x.source.left = MaxRow
	token, err := x.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		x.Depth++
	case xml.EndElement:
		x.Depth--
	}
	if errors.Is(err, io.EOF) && x.Depth != 0 {
		err = io.ErrUnexpectedEOF
	}
	return token, err
}

// Element is a start tag.
type Element xml.StartElement

// Get returns an attribute, whatever its namespace.
func (e Element) Get(name string) string {
	for _, attribute := range e.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

// Each calls visit with every element within the current one, at any depth, or with all at the start of a document.
// What visit reads is passed over.
func (x *XML) Each(visit func(Element) error) error {
	for depth := x.Depth; x.Depth >= depth; {
		token, err := x.next()
		if start, is := token.(xml.StartElement); is {
			err = visit(Element(start))
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Text reads to the end of the current element.
func (x *XML) Text() (string, error) {
	var text strings.Builder
	for depth := x.Depth; x.Depth >= depth; {
		token, err := x.next()
		if err != nil {
			return "", err
		}
		if part, is := token.(xml.CharData); is {
			if text.Write(part); text.Len() > MaxRow {
				return "", errLongXML
			}
		}
	}
	return text.String(), nil
}

func (x *XML) Line() int64 {
	line, _ := x.decoder.InputPos()
	return int64(line)
}

type rationed struct {
	from io.Reader
	left int
}

func (r *rationed) Read(p []byte) (int, error) {
	if r.left <= 0 {
		return 0, errLongXML
	}
	n, err := r.from.Read(p)
	r.left -= n
	return n, err
}
