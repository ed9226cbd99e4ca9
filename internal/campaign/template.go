package campaign

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/sheet"
)

// place is the part of a URL that a value lands in.
type place uint8

const (
	// atHostStart may be a whole host. Further on, a dot would let a value choose another site.
	atHostStart place = iota
	inHost
	inPath
	inQuery
)

// piece is some text, and then a column's value unless the name is empty.
type piece struct {
	text, name string
	column     int
	place      place
}

// template is a URL with the names of columns in braces.
type template []piece

func parseTemplate(written string) (t template, err error) {
	if len(written) > destination.MaxBytes {
		return nil, fault.Field("template", fmt.Sprintf("the template is longer than the limit of %d bytes", destination.MaxBytes))
	}
	scheme := regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+-]*:`)
	// sofar has a letter for each value.
	var sofar string
	for rest := strings.TrimSpace(written); rest != ""; {
		text, after, opened := strings.Cut(rest, "{")
		name, after, closed := strings.Cut(after, "}")
		name, sofar, rest = strings.TrimSpace(name), sofar+text, after
		switch {
		case opened != closed || opened && name == "" || strings.Contains(text, "}") || strings.Contains(name, "{"):
			return nil, fault.Field("template", "each pair of braces in a template holds a column's name, such as {id}; write other braces as %7B and %7D")
		case sofar == "":
			return nil, fault.Field("template", "a template starts like a URL, such as https://example.com/?c={id}; for a column of whole URLs use --url-column")
		}
		t = append(t, piece{text: text, name: name, place: placeAfter(sofar, scheme.MatchString(sofar))})
		sofar += "x"
	}
	if len(t) == 0 {
		return nil, fault.Field("template", "the template is blank")
	}
	return t, nil
}

func placeAfter(start string, hasScheme bool) place {
	host, hierarchical := start, !hasScheme
	if hasScheme {
		_, host, _ = strings.Cut(start, ":")
		host, hierarchical = strings.CutPrefix(host, "//")
	}
	switch {
	case strings.ContainsAny(start, "?#"):
		return inQuery
	case !hierarchical || strings.Contains(host, "/"):
		return inPath
	case host == "":
		return atHostStart
	}
	return inHost
}

func (t template) columns() (names []string) {
	for _, p := range t {
		if p.name != "" {
			names = append(names, p.name)
		}
	}
	return names
}

func (t template) bind(header sheet.Row) (err error) {
	for i := 0; i < len(t) && err == nil; i++ {
		if t[i].name != "" {
			t[i].column, err = header.Column("template", t[i].name)
		}
	}
	return err
}

func (t template) fill(valueOf func(column int) (string, error)) (string, error) {
	var filled strings.Builder
	for _, p := range t {
		// A URL that is this long is refused, and a large cell must not be repeated on top of it.
		if filled.WriteString(p.text); p.name == "" || filled.Len() > 2*destination.MaxBytes {
			continue
		}
		value, err := valueOf(p.column)
		if err == nil {
			value, err = p.escape(value)
		}
		if err != nil {
			return "", err
		}
		filled.WriteString(value)
	}
	return filled.String(), nil
}

func (p *piece) escape(value string) (string, error) {
	refuse := func(cause string) (string, error) {
		return "", fault.New(fault.Invalid, "unfit_value", fmt.Sprintf("%s in %s %s", sheet.Quote(value), sheet.Quote(p.name), cause))
	}
	foreign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && r != '-' && (r != '.' || p.place != atHostStart)
	}
	switch {
	case p.place == inQuery:
		// Not every reader takes + for a space.
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20"), nil
	case p.place == inPath && (value == "." || value == ".."):
		return refuse("would lead to another path, however it is escaped")
	case p.place == inPath:
		return url.PathEscape(value), nil
	case strings.ContainsFunc(value, foreign):
		return refuse("cannot be a part of a host")
	}
	return value, nil
}
