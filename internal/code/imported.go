package code

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/jaunt/jaunt/internal/fault"
)

// Imported checks a code that another shortener gave out. It may be printed, so only what no request could reach is
// refused. The result is in NFC, like every path that is looked up.
func Imported(written string) (string, error) {
	switch {
	case written == "":
		return "", refuse("the code is empty")
	case len(written) > maxShrinking*MaxBytes:
		return "", refuse("the code is longer than the limit of %d bytes", MaxBytes)
	case !utf8.ValidString(written):
		return "", refuse("the code is not valid UTF-8")
	case strings.ContainsFunc(written, unicode.IsControl):
		return "", refuse("the code holds a control character")
	case written[0] == '/':
		return "", refuse(`the code cannot start with "/"`)
	}
	code := norm.NFC.String(written)
	if Reserved([]byte(code)) {
		return "", fault.New(fault.Invalid, "reserved_code", "the code is one of Jaunt's own paths").On("code")
	}
	if len(code) > MaxBytes || len(Fold(code)) > MaxBytes {
		return "", refuse("the code is longer than the limit of %d bytes, as written or in lower case", MaxBytes)
	}
	for segment := range strings.SplitSeq(code, "/") {
		if segment == "." || segment == ".." {
			return "", refuse("the code cannot have %q as a whole part, which browsers remove", segment)
		}
	}
	return code, nil
}
