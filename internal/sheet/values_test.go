package sheet_test

import (
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/sheet"
)

func TestDates(t *testing.T) {
	dates := sheet.Dates{Zone: time.FixedZone("CET", 3600)}
	for want, cells := range map[string][]string{
		"2025-03-14T14:30:00Z": {
			"2025-03-14T14:30:00Z", "2025-03-14T14:30:00+0000", "2025-03-14 20:00:00+05:30", "2025-03-14 09:30:00 -0500 EST", "2025-03-14 14:30:00+00",
			"2025-03-14 15:30", "2025-03-14 15:30:00 CET", "2025/3/14 下午3:30", "14.03.2025 15:30", "3/14/25 3:30 PM", "14/03/2025, 15:30:00",
			"Fri, 14 Mar 2025 14:30:00 GMT", "March 14th, 2025 at 3:30 p.m.", "Fri Mar 14 14:30:00 UTC 2025", "Fri Mar 14 2025 15:30:00 GMT+0100 (CET)",
			"20250314T143000Z", "20250314153000", "1741962600", "1741962600000", "1741962600.0", "45730.6458333333",
		},
		"2025-04-02T23:00:00Z": {"2025-04-03", "03.04.2025", "3-Apr-25", "3 avril 2025", "2025年4月3日", "20250403", "45750", "Apr 3, 2025 12:00 AM"},
		"0001-01-01T00:00:00Z": {"", "0", "NULL", "never", "0000-00-00 00:00:00"},
		"--date-order":         {"03/04/2025", "3-4-2025 10:00"},
		"--tz":                 {"2025-03-14 10:00 CST"},
		"is not a date":        {"2025-02-30", "13/13/2025", "25-03-04", "2025-03-14 25:00", "2025-03-14 13:00 PM", "March 2025", "2025", "soon", "1.74E+09"},
	} {
		for _, cell := range cells {
			at, err := dates.Parse(cell)
			if err == nil && at.Format(time.RFC3339Nano) != want || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%q is %v, %v; want %s", cell, at, err, want)
			}
		}
	}
}

func TestOtherDatesSettleTheOrder(t *testing.T) {
	for cells, want := range map[string]string{
		"03/04/2025 13/04/2025": "dmy", "03/04/2025 04/13/2025": "mdy", "03.04.2025 04.13.2025": "mdy",
		"03/04/2025 2025-04-13": `"03/04/2025" on line 1 may have the day or the month first`,
		"13/04/2025 04/13/2025": `"13/04/2025" on line 1 has the day first, but "04/13/2025" on line 2 the month`,
	} {
		var dates sheet.Dates
		for i, cell := range strings.Fields(cells) {
			dates.Observe(int64(i+1), cell)
		}
		if err := dates.Settle(); err == nil && dates.Order != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %q, %v", cells, dates.Order, err)
		}
	}
}

func TestCounts(t *testing.T) {
	for want, cells := range map[int64][]string{
		1234:    {"1234", "1,234", "1.234", "1 234", "1\u202f234", "1'234", "1234.0", "1,234.00", "1.234,00", "1.234E+03", "１２３４"},
		1000000: {"1,000,000", "1.000.000", "10,00,000"},
		1000:    {"1.000", "1,000"},
		-1:      {"", "-1", "1.5", "12,34", "0.123", "1234.000", "1,234.567", "1.2K", "1.23E+06", "99999999999999999999"},
	} {
		for _, cell := range cells {
			if got, err := sheet.Count(cell, sheet.Text); (err != nil) != (want < 0) || err == nil && got != want {
				t.Errorf("%q is %d, %v", cell, got, err)
			}
		}
	}
	if got, err := sheet.Count("1.234", sheet.Number); err == nil {
		t.Errorf("a workbook's fraction is read as %d", got)
	}
}

func FuzzValues(f *testing.F) {
	for _, cell := range []string{"Fri Mar 14 2025 15:30:00.5 GMT+0100", "3/4/25 1:02 pm", "1,234.00", "45730,5", "20250314T143000Z"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		if count, err := sheet.Count(cell, sheet.Text); err == nil && count < 0 {
			t.Errorf("the count is %d", count)
		}
		// Only a date that Observe notices may depend on the order.
		first, firstErr := (&sheet.Dates{Order: "dmy"}).Parse(cell)
		second, secondErr := (&sheet.Dates{Order: "mdy"}).Parse(cell)
		if (!first.Equal(second) || (firstErr == nil) != (secondErr == nil)) && !new(sheet.Dates).Observe(1, cell) {
			t.Errorf("it is %v or %v", first, second)
		}
	})
}
