package stats

import (
	"testing"
	"time"
)

func FuzzPeriodsTileTime(f *testing.F) {
	for zone, written := range map[string]string{
		"Pacific/Apia":        "2011-12-30T09:59:59Z", // It skipped a day.
		"America/St_Johns":    "2010-11-07T02:45:00Z", // It went back from 00:01 to 23:01.
		"Asia/Amman":          "2021-10-28T21:30:00Z", // It had midnight twice.
		"Australia/Lord_Howe": "2025-04-05T15:10:00Z",
		"Australia/Adelaide":  "2040-12-31T00:10:00Z",
		"Asia/Kathmandu":      "1985-12-31T18:35:00Z",
	} {
		at, _ := time.Parse(time.RFC3339, written)
		f.Add(zone, uint32(at.Unix()))
	}
	f.Fuzz(func(t *testing.T, name string, seconds uint32) {
		zone, err := (&Query{Zone: name}).zone()
		if err != nil {
			return
		}
		at := time.Unix(int64(seconds), 0)
		for unit := range keyLayouts {
			c := calendar{unit, zone}
			start, end := c.period(at)
			next, _ := c.period(end)
			again, _ := c.period(end.Add(-time.Microsecond))
			if at.Before(start) || !at.Before(end) || !next.Equal(end) || !again.Equal(start) {
				t.Errorf("the %s of %v is %v to %v, its end is in that of %v, and the next starts at %v", unit, at.In(zone), start, end, again, next)
			}
		}
	})
}
