package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf8"
)

// isHazard reports whether a terminal would act on the character, or reorder the text around it.
func isHazard(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// printable writes hazards and invalid bytes as visible escapes.
func printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isHazard) {
		return text
	}
	var safe strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		character := text[:size]
		if isHazard(r) || r == utf8.RuneError && size == 1 {
			character = strings.Trim(strconv.QuoteToASCII(character), `"`)
		}
		safe.WriteString(character)
		text = text[size:]
	}
	return safe.String()
}

// notef writes one line to standard error.
func (p *Program) notef(format string, args ...any) {
	fmt.Fprintln(p.Stderr, printable(fmt.Sprintf(format, args...)))
}

// marshal gives JSON on one line, in which the hazards that JSON allows are escaped too.
func marshal[T any](value T) (string, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	var safe strings.Builder
	for _, r := range strings.TrimSuffix(encoded.String(), "\n") {
		if isHazard(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String(), nil
}

func printJSON[T any](out io.Writer, value T) error {
	line, err := marshal(value)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, line)
	return err
}

// printFields writes a name and a value on each line, and leaves out the empty values.
func printFields(out io.Writer, fields [][2]string) error {
	width := 0
	for _, field := range fields {
		width = max(width, len(field[0]))
	}
	var text strings.Builder
	for _, field := range fields {
		if field[1] != "" {
			fmt.Fprintf(&text, "%-*s  %s\n", width, field[0], printable(field[1]))
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// printTable aligns the rows, and marks an empty cell with "-" so that every row has every column.
func printTable(out io.Writer, rows [][]string) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(printable(cell), "-")
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func decimal(number int64) string { return strconv.FormatInt(number, 10) }

func formatDate(moment time.Time) string { return moment.Local().Format(time.DateOnly) }

func formatExpiryDate(expiry *time.Time) string {
	if expiry == nil {
		return "never"
	}
	return formatDate(*expiry)
}

func formatTime(moment time.Time) string { return moment.Local().Format("2006-01-02 15:04:05 MST") }

func formatExpiry(expiry *time.Time) string {
	if expiry == nil {
		return "never"
	}
	return formatTime(*expiry)
}

func yesNo(holds bool) string {
	if holds {
		return "yes"
	}
	return "no"
}
