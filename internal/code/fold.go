package code

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
)

// Unicode keeps the normalisation and full case folding of assigned characters stable. Folding only those of one
// version therefore gives the same keys whichever tables a later build has.
var foldedCharacters = rangetable.Assigned("15.0.0")

var (
	caseFolder   = cases.Fold()
	withoutStyle = strings.NewReplacer(string(emojiStyle), "", string(textStyle), "")
)

// Fold returns the key under which codes match regardless of case and of emoji style selectors.
// It is stored, so its output must never change.
func Fold(code string) string {
	var room [32]byte
	if folded := AppendFolded(room[:0], []byte(code)); string(folded) != code {
		return string(folded)
	}
	return code
}

// AppendFolded appends the Fold of code. ASCII needs no allocation.
func AppendFolded(dst, code []byte) []byte {
	if !isASCII(code) {
		return appendFoldedUnicode(dst, string(code))
	}
	for _, c := range code {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}

func isASCII(text []byte) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// appendFoldedUnicode folds each run of known characters, and copies newer characters and invalid bytes.
func appendFoldedUnicode(dst []byte, code string) []byte {
	run := 0
	for i := 0; i < len(code); {
		r, size := utf8.DecodeRuneInString(code[i:])
		if r == utf8.RuneError || !unicode.Is(foldedCharacters, r) {
			dst = append(append(dst, foldRun(code[run:i])...), code[i:i+size]...)
			run = i + size
		}
		i += size
	}
	return append(dst, foldRun(code[run:])...)
}

func foldRun(run string) string {
	folded := caseFolder.String(norm.NFD.String(withoutStyle.Replace(run)))
	var previous rune
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r == 'ı':
			// Turkish pairs I with ı and İ with i, so for either casing to match, all four must be one letter.
			r = 'i'
		case r == '\u0307' && previous == 'i':
			return -1
		case unicode.Is(unicode.Cherokee, r):
			// Unicode folds Cherokee to capitals; the cases package swaps its two cases instead.
			r = unicode.ToUpper(r)
		}
		previous = r
		return r
	}, folded))
}
