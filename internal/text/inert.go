package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Inert puts an apostrophe before a text that a spreadsheet would run as a formula, and before one that starts with an
// apostrophe, so that a program can always take one off.
func Inert(text string) string {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, unicode.IsSpace))
	if strings.ContainsRune("=+-@＝＋－＠'", first) {
		return "'" + text
	}
	return text
}
