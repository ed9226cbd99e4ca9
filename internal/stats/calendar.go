package stats

import (
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
)

// maxPeriods is more than the hours of a year.
const maxPeriods = 10_000

const (
	hour  = "hour"
	day   = "day"
	month = "month"
)

// keyLayouts gives an hour its offset, since the clock shows one hour twice when daylight saving ends.
var keyLayouts = map[string]string{hour: time.RFC3339, day: time.DateOnly, month: "2006-01"}

// calendar divides time into the hours, days or months of a zone.
type calendar struct {
	unit string
	zone *time.Location
}

// period returns the bounds of the one that holds the moment.
func (c calendar) period(at time.Time) (start, end time.Time) {
	at = at.In(c.zone)
	if c.unit == hour {
		return hourAround(at)
	}
	date, months, days := dateOf(at), 0, 1
	if c.unit == month {
		date, months, days = date.AddDate(0, 0, 1-date.Day()), 1, 0
	}
	// A second turn is for a clock that was set back across midnight.
	for end = startOfDay(date, c.zone); !end.After(at); {
		date = date.AddDate(0, months, days)
		start, end = end, startOfDay(date, c.zone)
	}
	return start, end
}

// hourAround cuts an hour short where the offset changes within it.
func hourAround(at time.Time) (start, end time.Time) {
	start = at.Add(-sinceMidnight(at) % time.Hour)
	end = start.Add(time.Hour)
	since, until := at.ZoneBounds()
	if offset(start) != offset(at) {
		start = since
	}
	if offset(end.Add(-1)) != offset(at) {
		end = until
	}
	return start, end
}

// rows gives a row for every period from one time to before another, and fills in those that have a group.
func (c calendar) rows(from, to time.Time, groups []click.Group) ([]Row, error) {
	byStart := make(map[int64]click.Group, len(groups))
	for _, g := range groups {
		byStart[g.ID] = g
	}
	var rows []Row
	for at := from; at.Before(to); {
		if len(rows) == maxPeriods {
			return nil, fault.New(fault.Invalid, "too_many_rows", fmt.Sprintf(
				"the range from %s has more %ss than the limit of %d rows; narrow it with from and to, or group by a longer period",
				from.In(c.zone).Format(time.DateOnly), c.unit, maxPeriods)).On("group_by")
		}
		start, end := c.period(at)
		g := byStart[start.UnixMicro()]
		rows, at = append(rows, Row{Key: start.Format(keyLayouts[c.unit]), Clicks: g.Clicks, Visitors: g.Visitors}), end
	}
	return rows, nil
}

// filled gives the rows of a filter's range. An open one begins with the first click, and ends now or with the last.
func (c calendar) filled(f click.Filter, groups []click.Group, now time.Time) ([]Row, error) {
	from, to := f.From, f.To
	if f.To.IsZero() {
		to = now
	}
	for _, g := range groups {
		start := time.UnixMicro(g.ID)
		if f.From.IsZero() && (from.IsZero() || start.Before(from)) {
			from = start
		}
		if f.To.IsZero() && !start.Before(to) {
			to = start.Add(1)
		}
	}
	if from.IsZero() {
		return nil, nil
	}
	if f.To.IsZero() && len(groups) > 0 && !from.Before(to) {
		to = from.Add(1)
	}
	return c.rows(from, to, groups)
}

// startOfDay takes a date, which is a midnight in UTC.
func startOfDay(date time.Time, zone *time.Location) time.Time {
	start := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	// Where the clock skips midnight, time.Date may answer with the evening before, and where it shows midnight
	// twice, with the second.
	if dateOf(start).Before(date) {
		_, start = start.ZoneBounds()
	} else if before := start.Add(-1); dateOf(before).Equal(date) {
		start = before.Add(-sinceMidnight(before))
	}
	return start
}

func dateOf(at time.Time) time.Time {
	return time.Date(at.Year(), at.Month(), at.Day(), 0, 0, 0, 0, time.UTC)
}

// sinceMidnight is what the clock shows.
func sinceMidnight(at time.Time) time.Duration {
	return at.Add(time.Duration(offset(at)) * time.Second).Sub(dateOf(at))
}

func offset(at time.Time) int {
	_, seconds := at.Zone()
	return seconds
}
