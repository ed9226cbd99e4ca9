package sheet

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

func (w worksheet) rows(progress *Meter, yield func(Row) bool) error {
	shared := w.book.sharedStrings()
	defer shared.close()
	var line int64
	err := w.book.each(w.part, progress, func(x *XML, e Element) error {
		if e.Name.Local != "row" {
			return nil
		}
		line++
		if number, err := strconv.ParseInt(e.Get("r"), 10, 32); err == nil {
			line = max(line, number)
		}
		row, err := w.book.readRow(x, shared)
		if row.Line = line; err == nil && !yield(row) {
			return errEnough
		}
		return err
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return damaged(err)
}

func (b *workbook) readRow(x *XML, shared *sharedStrings) (Row, error) {
	row := Row{Kinds: []Kind{}}
	column, size := -1, 0
	err := x.Each(func(e Element) error {
		if e.Name.Local != "c" || size > MaxRow {
			return nil
		}
		if column = max(column+1, columnOf(e.Get("r"))); column >= maxCells {
			return fmt.Errorf("a row has more than %d cells", maxCells)
		}
		value, uncomputed, err := readValue(x)
		kind := Text
		switch cellType := e.Get("t"); {
		case err != nil:
		case uncomputed && cellType != "str":
			row.Refusal = Broken(fmt.Sprintf("column %s has a formula without a result; open the workbook in a spreadsheet and save it", columnName(column)))
		case value == "":
		case cellType == "s":
			value, err = shared.get(value)
		case cellType == "b" && value == "0":
			value, kind = "FALSE", Boolean
		case cellType == "b":
			value, kind = "TRUE", Boolean
		case cellType == "d":
			value, kind = strings.TrimSuffix(strings.Replace(value, "T", " ", 1), "Z"), Date
		case cellType == "" || cellType == "n":
			value, kind = b.number(value, e.Get("s"))
		}
		if size += len(value); size > MaxRow {
			row.Refusal = Broken("the row is longer than 1 MiB")
		} else if value != "" {
			gap := column - len(row.Cells)
			row.Cells, row.Kinds = append(append(row.Cells, make([]string, gap)...), value), append(append(row.Kinds, make([]Kind, gap)...), kind)
		}
		return err
	})
	return row, err
}

// columnOf reads a reference such as AB12. It is -1 without one.
func columnOf(reference string) int {
	column := 0
	for _, letter := range strings.ToUpper(reference) {
		if letter < 'A' || letter > 'Z' || column > maxCells {
			break
		}
		column = column*26 + int(letter-'A') + 1
	}
	return column - 1
}

// readValue reads a cell or a shared string, whose text may be in several runs.
func readValue(x *XML) (value string, uncomputed bool, err error) {
	var all strings.Builder
	err = x.Each(func(e Element) error {
		switch e.Name.Local {
		case "f":
			uncomputed = true
		case "rPh": // A reading aid for Japanese.
			_, err := x.Text()
			return err
		case "v", "t":
			text, err := x.Text()
			if all.WriteString(text); all.Len() > MaxRow {
				return errLongXML
			}
			return err
		}
		return nil
	})
	return unescape(all.String()), uncomputed && all.Len() == 0, err
}

// unescape reads _x000D_ and the like.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	var units []uint16
	for text != "" {
		if len(text) >= 7 && text[:2] == "_x" && text[6] == '_' {
			if unit, err := strconv.ParseUint(text[2:6], 16, 16); err == nil {
				units, text = append(units, uint16(unit)), text[7:]
				continue
			}
		}
		end := strings.IndexByte(text[1:], '_') + 1
		if end == 0 {
			end = len(text)
		}
		units, text = append(units, utf16.Encode([]rune(text[:end]))...), text[end:]
	}
	return string(utf16.Decode(units))
}

// style is as much of a number format as changes what a cell says.
type style struct {
	date, clock bool
	// digits is set for formats that keep leading zeros or a plus, such as 00000 and +0.
	digits uint8
	plus   bool
}

func (b *workbook) readStyles(part string) error {
	// Formats that are built in have no code in the file. Those from 27 are the dates of East Asia.
	formats := map[string]style{}
	for _, span := range [][2]int{{14, 17}, {22, 22}, {27, 31}, {34, 36}, {50, 58}} {
		for id := span[0]; id <= span[1]; id++ {
			formats[strconv.Itoa(id)] = style{date: true}
		}
	}
	for _, id := range strings.Fields("18 19 20 21 32 33 45 47") {
		formats[id] = style{clock: true}
	}
	return b.each(part, new(Meter), func(x *XML, list Element) error {
		if list.Name.Local != "numFmts" && list.Name.Local != "cellXfs" {
			return nil
		}
		return x.Each(func(e Element) error {
			switch id := e.Get("numFmtId"); e.Name.Local {
			case "numFmt":
				formats[id] = styleOf(e.Get("formatCode"))
				return b.keep(id)
			case "xf":
				b.styles = append(b.styles, formats[id])
				return b.keep()
			}
			return nil
		})
	})
}

func styleOf(code string) style {
	code, _, _ = strings.Cut(strings.ToLower(code), ";")
	zeros, plus := strings.CutPrefix(strings.NewReplacer(`\`, "", `"`, "").Replace(code), "+")
	if strings.Trim(zeros, "0#") == "" && (plus || strings.Count(zeros, "0") > 1) {
		return style{digits: uint8(min(max(1, strings.Count(zeros, "0")), 40)), plus: plus}
	}
	var s style
	var month bool
	for code = strings.ReplaceAll(code, "general", ""); code != ""; {
		first := code[0]
		switch code = code[1:]; first {
		case '"':
			_, code, _ = strings.Cut(code, `"`)
		case '[':
			_, code, _ = strings.Cut(code, "]")
		case '\\', '_', '*':
			code = code[min(1, len(code)):]
		case 'y', 'd':
			s.date = true
		case 'h', 's':
			s.clock = true
		case 'm':
			month = true
		}
	}
	s.date = s.date || month && !s.clock
	return s
}

func (b *workbook) number(value, styleIndex string) (string, Kind) {
	number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return value, Text
	}
	var s style
	if i, err := strconv.Atoi(styleIndex); err == nil && i >= 0 && i < len(b.styles) {
		s = b.styles[i]
	}
	const lastSerial, days1904 = 2958465, 1462
	if (s.date || s.clock) && number >= 0 && number < lastSerial-days1904 {
		if number < 1 {
			return fromSerial(number).Format(time.TimeOnly), Text
		}
		if b.from1904 {
			number += days1904
		}
		return strings.TrimSuffix(fromSerial(number).Format(time.DateTime+".999"), " 00:00:00"), Date
	}
	// A long whole number keeps its digits. Of a fraction a spreadsheet shows 15.
	if !digits(value) {
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64)
		value = strconv.FormatFloat(number, 'f', -1, 64)
	}
	if s.digits == 0 || !digits(value) {
		return value, Number
	}
	if value = strings.Repeat("0", max(0, int(s.digits)-len(value))) + value; s.plus {
		value = "+" + value
	}
	return value, Text
}

func fromSerial(days float64) time.Time {
	return time.UnixMilli(int64(math.Round((days - unixSerial) * dayMillis))).UTC()
}
