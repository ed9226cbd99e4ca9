package stats

import (
	"fmt"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
	"github.com/jaunt/jaunt/internal/zone"
)

func (q *Query) zone() (*time.Location, error) {
	named, err := zone.Load(q.Zone)
	if err != nil {
		return nil, fault.Field("tz", err.Error())
	}
	return named, nil
}

// Range reads the parameters from, to and tz as a query about clicks does. A time that was not given is zero.
func Range(from, to, zone string) (start, end time.Time, err error) {
	q := Query{From: from, To: to, Zone: zone}
	location, err := q.zone()
	if err != nil {
		return start, end, err
	}
	return q.period(location)
}

func isDate(written string) bool { return len(written) == len(time.DateOnly) }

func (q *Query) period(zone *time.Location) (from, to time.Time, err error) {
	if from, err = moment("from", q.From, zone, 0); err != nil {
		return from, to, err
	}
	if to, err = moment("to", q.To, zone, 1); err != nil {
		return from, to, err
	}
	switch {
	case q.To == "":
	case to.Unix() <= 0:
		return from, to, fault.Field("to", "to must lie after the start of 1970")
	case to.Before(from), isDate(q.To) && to.Equal(from):
		return from, to, fault.Field("to", "to lies before from")
	}
	return from, to, nil
}

// moment reads a time, or the start of the day that comes daysLater after a date.
func moment(field, written string, zone *time.Location, daysLater int) (time.Time, error) {
	if written == "" {
		return time.Time{}, nil
	}
	if date, err := time.Parse(time.DateOnly, written); err == nil {
		return startOfDay(date.AddDate(0, 0, daysLater), zone), nil
	}
	// The + of an offset arrives as a space when the query was typed by hand.
	at, err := time.Parse(time.RFC3339, strings.Replace(written, " ", "+", 1))
	if err != nil {
		return at, fault.Field(field, fmt.Sprintf(
			"%s must be a date like 2026-01-31 or a time like 2026-01-31T09:00:00Z, not %q", field, text.Excerpt(written)))
	}
	return at, nil
}

// previous returns the start of the period that ends at from. Between dates it has as many months, or else as many
// days, as the one asked for, whatever their lengths.
func (q *Query) previous(from, to, now time.Time, zone *time.Location) (start time.Time, err error) {
	if from.IsZero() || to.IsZero() && from.After(now) {
		return start, fault.Field("compare", "compare needs a period: give from, and also to if from lies ahead")
	}
	dates := isDate(q.From) && (q.To == "" || isDate(q.To))
	if to.IsZero() && dates {
		_, to = calendar{day, zone}.period(now)
	} else if to.IsZero() {
		to = now
	}
	switch first, next := dateOf(from.In(zone)), dateOf(to.In(zone)); {
	case !dates:
		start = time.UnixMicro(2*from.UnixMicro() - to.UnixMicro())
	case first.Day() == 1 && next.Day() == 1:
		start = startOfDay(first.AddDate(first.Year()-next.Year(), int(first.Month()-next.Month()), 0), zone)
	default:
		start = startOfDay(time.Unix(2*first.Unix()-next.Unix(), 0).UTC(), zone)
	}
	if start.Unix() < 0 {
		return start, fault.Field("compare", "the previous period would begin before 1970")
	}
	return start, nil
}
