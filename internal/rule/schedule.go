package rule

import (
	"errors"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/zone"
)

// span is in minutes since midnight. One that ends before it starts crosses midnight.
type span struct{ from, to int }

func (b *builder) addTime(c *Conditions) {
	if c.After != nil {
		b.addBound("after", *c.After, time.Time.After, &b.after)
	}
	if c.Before != nil {
		b.addBound("before", *c.Before, time.Time.Before, &b.before)
	}
	if b.after != nil && b.before != nil && !b.after.Before(*b.before) {
		b.fail("before", errors.New("it is not later than after, so nobody could match"))
	}

	in, err := zone.Load(c.Zone)
	switch {
	case err != nil:
		b.fail("tz", err)
		in = time.UTC
	case c.Zone != "" && c.Days == nil && c.Hours == nil:
		b.fail("tz", errors.New("it is for days and hours, and the rule has neither"))
	}
	addList(b, "days", c.Days, parseDay,
		func(day time.Weekday, v *Visitor) bool { return v.At.In(in).Weekday() == day },
		func(v *Visitor) string { return v.At.In(in).Weekday().String() + " in " + in.String() })
	narrow(b, "days", "days in "+in.String(), c.Days, parseDay)
	addList(b, "hours", c.Hours, parseSpan,
		func(s span, v *Visitor) bool { return s.holds(v.At.In(in)) },
		func(v *Visitor) string { return v.At.In(in).Format("15:04") + " in " + in.String() })
}

func (b *builder) addBound(name string, at time.Time, beyond func(time.Time, time.Time) bool, tightest **time.Time) {
	if *tightest == nil || beyond(at, **tightest) {
		*tightest = &at
	}
	b.conditions = append(b.conditions, condition{
		name: "time", wanted: []string{"it " + name + " " + at.Format(time.RFC3339)},
		holds: func(v *Visitor) bool { return beyond(v.At, at) },
		found: func(v *Visitor) string { return v.At.UTC().Format(time.RFC3339) },
	})
}

func parseDay(entry string) (time.Weekday, error) {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if name := day.String(); strings.EqualFold(name[:3], entry) || strings.EqualFold(name, entry) {
			return day, nil
		}
	}
	return 0, notA(entry, "one of mon, tue, wed, thu, fri, sat, sun")
}

func parseSpan(entry string) (span, error) {
	const day = 24 * 60
	first, last, _ := strings.Cut(strings.ReplaceAll(entry, " ", ""), "-")
	from, fromErr := time.Parse("15:04", first)
	to, toErr := time.Parse("15:04", last)
	s := span{minuteOf(from), minuteOf(to)}
	if last == "24:00" {
		s.to, toErr = day, nil
	}
	if fromErr != nil || toErr != nil || s.from == s.to {
		return s, notA(entry, "a span between two different times, such as 09:00-17:00")
	}
	return s, nil
}

func minuteOf(at time.Time) int { return at.Hour()*60 + at.Minute() }

func (s span) holds(at time.Time) bool {
	minute := minuteOf(at)
	if s.from < s.to {
		return s.from <= minute && minute < s.to
	}
	return s.from <= minute || minute < s.to
}
