package code

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"

	"github.com/jaunt/jaunt/internal/fault"
)

const (
	// MaxBytes limits a code, and also its Fold.
	MaxBytes = 1024

	maxCharacters = 128
	// No script stacks more marks on a letter, and past 30 the norm package would insert a character.
	maxMarks = 16
	// NFC shortens text to no less than this fraction.
	maxShrinking = 4
)

// Custom checks a code that an owner chose, and returns it in NFC. A letter with its marks counts as one character,
// and so does an emoji sequence.
func Custom(typed string) (string, error) {
	switch {
	case typed == "":
		return "", refuse("the code is empty")
	case len(typed) > maxShrinking*MaxBytes:
		return "", refuse("the code is longer than the limit of %d characters and %d bytes", maxCharacters, MaxBytes)
	case !utf8.ValidString(typed):
		return "", refuse("the code is not valid UTF-8")
	}
	code := norm.NFC.String(typed)
	if Reserved([]byte(code)) {
		return "", fault.New(fault.Invalid, "reserved_code", "the code is one of Jaunt's own paths").On("code")
	}
	characters := 0
	for rest := code; rest != ""; characters++ {
		size, err := nextCharacter(rest)
		if err != nil {
			return "", err
		}
		rest = rest[size:]
	}
	if characters > maxCharacters {
		return "", refuse("the code has %d characters; the limit is %d", characters, maxCharacters)
	}
	if len(code) > MaxBytes || len(Fold(code)) > MaxBytes {
		return "", refuse("the code is longer than the limit of %d bytes, as typed or in lower case", MaxBytes)
	}
	if err := checkSegments(code); err != nil {
		return "", err
	}
	return code, nil
}

// checkSegments refuses the paths that browsers and proxies rewrite on the way.
func checkSegments(code string) error {
	if code[0] == '/' || code[len(code)-1] == '/' {
		return refuse(`the code cannot start or end with "/"`)
	}
	for segment := range strings.SplitSeq(code, "/") {
		switch segment {
		case "":
			return refuse(`the code cannot hold "//", which proxies merge`)
		case ".", "..":
			return refuse("the code cannot have %q as a whole part, which browsers remove", segment)
		}
	}
	return nil
}

// nextCharacter returns the size in bytes of the allowed character that starts text.
func nextCharacter(text string) (int, error) {
	if size := emojiSize(text); size > 0 {
		return size, nil
	}
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r == '-' || r == '_' || r == '.' || r == '/' || unicode.IsDigit(r):
		return size, nil
	case isLetter(r):
		return letterSize(text, size)
	case unicode.IsSpace(r):
		return 0, refuse("the code cannot hold a space (%U)", r)
	case isInvisible(r):
		return 0, refuse("the code cannot hold the invisible character %U", r)
	case unicode.IsMark(r):
		return 0, refuse("the code cannot hold the mark %U, which is not part of a letter there", r)
	case isRegionalIndicator(r):
		return 0, refuse("the code cannot hold %q (%U), which is half of a flag", r, r)
	}
	return 0, refuse(`the code cannot hold %q (%U); use letters, digits, emoji, "-", "_", "." and "/"`, r, r)
}

// Letter numbers count as letters, for the sake of the Chinese zero.
func isLetter(r rune) bool {
	return (unicode.IsLetter(r) || unicode.Is(unicode.Nl, r)) && !isInvisible(r)
}

// letterSize extends the letter in text[:size] over its marks, and over a joiner that its script needs.
func letterSize(text string, size int) (int, error) {
	for marks := 0; ; marks++ {
		r, width := utf8.DecodeRuneInString(text[size:])
		if (r == joiner || r == nonJoiner) && joinerShows(text, size+width) {
			return size + width, nil
		}
		if r < utf8.RuneSelf || !unicode.In(r, unicode.Mn, unicode.Mc) || isInvisible(r) {
			return size, nil
		}
		if marks == maxMarks {
			return 0, refuse("the code has more than %d marks on one letter", maxMarks)
		}
		size += width
	}
}

var joinerRules = idna.New(idna.CheckJoiners(true))

// joinerShows reports whether the joiner that ends text[:end] changes the shape of the letters around it, as in
// Persian and Sinhala spelling. The rules are those for domain names, in RFC 5892.
func joinerShows(text string, end int) bool {
	next, width := utf8.DecodeRuneInString(text[end:])
	if !isLetter(next) || unicode.Is(unicode.Latin, next) {
		return false
	}
	_, err := joinerRules.ToUnicode(text[:end+width])
	return err == nil
}

func refuse(format string, args ...any) error {
	return fault.Field("code", fmt.Sprintf(format, args...))
}

// Stem returns the start of a code that leaves room for so many more ASCII characters.
func Stem(code string, room int) string {
	end := 0
	for characters := 0; end < len(code) && characters < maxCharacters-room; characters++ {
		size, err := nextCharacter(code[end:])
		if err != nil {
			// An imported code may hold what an owner cannot choose.
			_, size = utf8.DecodeRuneInString(code[end:])
		}
		if max(end+size, len(Fold(code[:end+size]))) > MaxBytes-room {
			break
		}
		end += size
	}
	return code[:end]
}
