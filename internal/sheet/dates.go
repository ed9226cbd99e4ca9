package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
)

// ErrDateOrder is wrapped by the error for a date such as 03/04/2025 while the order is unknown.
var ErrDateOrder = errors.New("may have the day or the month first; say which with --date-order dmy or --date-order mdy")

// Dates reads the dates of one file.
type Dates struct {
	// Order is "dmy", "mdy" or empty.
	Order string
	// Zone is that of times without an offset, or nil for UTC.
	Zone *time.Location

	// These are the first dates that Observe has seen of each kind.
	dayFirst, monthFirst, either string
}

// Observe learns the order from a cell, and reports whether the cell has one.
func (d *Dates) Observe(line int64, cell string) bool {
	if len(cell) > 4 && digits(cell[:3]) {
		return false
	}
	w, ok := takeApart(cell)
	if !ok || !w.unordered {
		return false
	}
	var first *string
	switch {
	case w.day > 31 || w.month > 31 || w.day > 12 && w.month > 12 || w.day == w.month:
	case w.day > 12:
		first = &d.dayFirst
	case w.month > 12:
		first = &d.monthFirst
	case !w.dotted:
		first = &d.either
	}
	if first != nil && *first == "" {
		*first = fmt.Sprintf("%s on line %d", Quote(cell), line)
	}
	return true
}

// Settle sets the Order, after Observe has seen every date.
func (d *Dates) Settle() error {
	switch {
	case d.dayFirst != "" && d.monthFirst != "":
		return fault.Field("date_order", fmt.Sprintf("%s has the day first, but %s the month; mend them, or choose with --date-order dmy or --date-order mdy",
			d.dayFirst, d.monthFirst))
	case d.dayFirst != "":
		d.Order = "dmy"
	case d.monthFirst != "":
		d.Order = "mdy"
	case d.either != "":
		return fault.Field("date_order", d.either+" "+ErrDateOrder.Error())
	}
	return nil
}

// Parse gives the zero time for a cell that says there is none.
func (d *Dates) Parse(cell string) (time.Time, error) {
	if Absent(cell) || cell == "0" || strings.HasPrefix(cell, "0000-00-00") {
		return time.Time{}, nil
	}
	zone := cmp.Or(d.Zone, time.UTC)
	if len(cell) > 10 && cell[10] == 'T' {
		if at, err := time.Parse(time.RFC3339, cell); err == nil {
			return at.UTC(), nil
		}
	}
	if (len(cell) == len(time.DateOnly) || len(cell) == len(time.DateTime)) && cell[4] == '-' {
		if at, err := time.ParseInLocation(time.DateTime[:len(cell)], cell, zone); err == nil {
			return at.UTC(), nil
		}
	}
	if at, ok := numeric(cell, zone); ok {
		return at.UTC(), nil
	}
	w, ok := takeApart(cell)
	if ok && w.unordered {
		switch {
		case d.Order == "mdy", d.Order == "" && w.month > 12:
			w.day, w.month = w.month, w.day
		case d.Order == "" && w.day <= 12 && w.day != w.month && !w.dotted:
			return time.Time{}, fmt.Errorf("%s %w", Quote(cell), ErrDateOrder)
		}
	}
	if w.hasOffset {
		zone = time.UTC
	}
	if day := time.Date(w.year, time.Month(w.month), w.day, 0, 0, 0, 0, time.UTC); !ok || day.Day() != w.day || int(day.Month()) != w.month {
		if ok && w.unordered && d.Order != "" {
			return time.Time{}, fmt.Errorf("%s is not a date in the order %s, which --date-order sets", Quote(cell), d.Order)
		}
		return time.Time{}, fmt.Errorf("%s is not a date such as 2025-03-04 or 2025-03-04T15:30:00Z", Quote(cell))
	}
	at := time.Date(w.year, time.Month(w.month), w.day, w.hour, w.minute, w.second, w.nanos, zone)
	// Names such as CST and IST stand for several zones.
	if name, _ := at.Zone(); w.zone != "" && !strings.EqualFold(name, w.zone) {
		return time.Time{}, fmt.Errorf("%s names its zone by an abbreviation; say which zone that is with --tz, such as Europe/Berlin", Quote(cell))
	}
	return at.Add(-w.offset).UTC(), nil
}

// numeric reads Unix time in any usual unit, a spreadsheet's count of days, and 20250304.
func numeric(cell string, zone *time.Location) (time.Time, bool) {
	whole, fraction, _ := strings.Cut(strings.Replace(cell, ",", ".", 1), ".")
	if !digits(whole) || fraction != "" && !digits(fraction) {
		return time.Time{}, false
	}
	n, err := strconv.ParseInt(whole, 10, 64)
	part, _ := strconv.ParseFloat("0."+fraction, 64)
	switch size := len(whole); {
	case err != nil:
	case size == 5 && n > unixSerial:
		at := fromSerial(float64(n) + part).Round(time.Second)
		return time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), 0, zone), true
	case size == 8 || size == 14 || size == 12 && whole[0] == '2':
		at, err := time.ParseInLocation("20060102150405"[:size], whole, zone)
		return at, err == nil
	case size == 9 || size == 10:
		return time.Unix(n, int64(math.Round(part*1e6))*1e3), true
	case size == 13:
		return time.UnixMilli(n), true
	case size == 16:
		return time.UnixMicro(n), true
	case size == 19:
		return time.Unix(0, n), true
	}
	return time.Time{}, false
}
