package qr

import "strings"

const (
	// Themes redefine the first 16 colours, but not this black and white.
	blackOnWhite = "\x1b[38;5;16;48;5;231m"
	resetColours = "\x1b[0m"
)

// Terminal draws two modules with each character, which makes them about square.
func (s Symbol) Terminal() string {
	var out strings.Builder
	for y := 0; y < len(s); y += 2 {
		out.WriteString(blackOnWhite)
		for x, upper := range s[y] {
			switch lower := y+1 < len(s) && s[y+1][x]; {
			case upper && lower:
				out.WriteRune('█')
			case upper:
				out.WriteRune('▀')
			case lower:
				out.WriteRune('▄')
			default:
				out.WriteByte(' ')
			}
		}
		out.WriteString(resetColours + "\n")
	}
	return out.String()
}

// Digits returns the rows, with 1 for a dark module and 0 for a light one.
func (s Symbol) Digits() []string {
	rows := make([]string, len(s))
	for y, row := range s {
		digits := make([]byte, len(row))
		for x, dark := range row {
			if digits[x] = '0'; dark {
				digits[x] = '1'
			}
		}
		rows[y] = string(digits)
	}
	return rows
}
