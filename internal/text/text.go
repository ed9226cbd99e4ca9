// Package text checks the free text that users store. It refuses and never rewrites.
package text

import (
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/jaunt/jaunt/internal/fault"
)

// Line checks one line of at most limit characters.
func Line(field, value string, limit int) error {
	return check(field, value, limit, unicode.IsControl)
}

// Paragraphs is like Line, but allows line breaks and tabs.
func Paragraphs(field, value string, limit int) error {
	return check(field, value, limit, func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t'
	})
}

func check(field, value string, limit int, refused func(rune) bool) error {
	if !utf8.ValidString(value) {
		return fault.Field(field, field+" is not valid UTF-8")
	}
	if length := utf8.RuneCountInString(value); length > limit {
		return fault.Field(field, fmt.Sprintf("%s has %d characters; the limit is %d", field, length, limit))
	}
	for _, r := range value {
		if refused(r) {
			return fault.Field(field, fmt.Sprintf("%s holds the control character %U", field, r))
		}
	}
	return nil
}

// Excerpt shortens a caller's input for quoting in an error.
func Excerpt(value string) string { return Shorten(value, 80) }

// Shorten keeps the first characters, and marks a cut.
func Shorten(value string, most int) string {
	characters := 0
	for i := range value {
		if characters++; characters > most {
			return value[:i] + "…"
		}
	}
	return value
}
