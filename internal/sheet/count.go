package sheet

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Absent reports whether a cell is one of the ways to write that there is no date or number.
func Absent(cell string) bool {
	switch cell {
	case "", "-", "–", "—", `\N`:
		return true
	}
	if cell[0] >= '0' && cell[0] <= '9' {
		return false
	}
	switch strings.ToLower(cell) {
	case "null", "none", "nil", "n/a", "#n/a", "na", "nan", "nat", "never":
		return true
	}
	return false
}

// Count reads a whole number that is not negative. So 1,234 and 1.234 are the same, unless the cell is a Number.
func Count(cell string, kind Kind) (int64, error) {
	whole := strings.TrimPrefix(cell, "+")
	if !digits(whole) {
		whole = expand(norm.NFKC.String(whole))
		if at := strings.LastIndexAny(whole, ".,"); at >= 0 && strings.Trim(whole[at+1:], "0") == "" && (kind == Number || len(whole)-at != 4) &&
			strings.IndexByte(whole, whole[at]) == at {
			whole = whole[:at]
		}
		if kind != Number {
			whole = ungroup(whole)
		}
	}
	count, err := strconv.ParseUint(whole, 10, 53)
	if err != nil {
		return 0, fmt.Errorf("%s is not a count such as 1234 or 1,234", Quote(cell))
	}
	return int64(count), nil
}

// expand writes out 1.234E+03, but not 1.23E+06, which has lost digits.
func expand(number string) string {
	mantissa, exponent, _ := strings.Cut(strings.ToUpper(number), "E+")
	if exponent == "00" && len(mantissa) == 1 {
		return mantissa
	}
	if places, err := strconv.Atoi(exponent); err == nil && places > 0 && len(mantissa)-2 == places && (mantissa[1] == '.' || mantissa[1] == ',') {
		return mantissa[:1] + mantissa[2:]
	}
	return number
}

// ungroup takes the marks out of groups of three, or of two before the last as in India.
func ungroup(number string) string {
	at := strings.IndexAny(number, ",. '’")
	if at < 1 || at > 3 || number[0] == '0' {
		return number
	}
	mark, _ := utf8.DecodeRuneInString(number[at:])
	groups := strings.Split(number, string(mark))
	for i, group := range groups[1:] {
		if len(group) != 3 && (len(group) != 2 || mark != ',' || i == len(groups)-2) {
			return number
		}
	}
	return strings.Join(groups, "")
}

func digits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}
