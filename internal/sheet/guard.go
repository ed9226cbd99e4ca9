package sheet

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Guard puts an apostrophe before a text that a spreadsheet would run as a formula, and before one that starts with an
// apostrophe, so that a program can always take one off.
func Guard(text string) string {
	if needsGuard(text) {
		return "'" + text
	}
	return text
}

// Unguard takes off an apostrophe only where Guard puts one, so that "'Tis" from elsewhere stays as it is.
func Unguard(cell string) string {
	if text, found := strings.CutPrefix(cell, "'"); found && needsGuard(text) {
		return text
	}
	return cell
}

func needsGuard(text string) bool {
	if text == "" {
		return false
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, unicode.IsSpace))
	return strings.ContainsRune("=+-@＝＋－＠'", first) || strings.IndexByte("\t\r\n", text[0]) >= 0
}
