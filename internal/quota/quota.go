// Package quota bounds what each space and each account may have and do.
package quota

import (
	"fmt"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

// Kind is that of a holder. Kinds are stored, so their texts never change.
type Kind string

const (
	OfSpace   Kind = "space"
	OfAccount Kind = "account"
)

// Holder is who has quotas.
type Holder struct {
	Kind Kind
	ID   int64
}

func Space(id int64) Holder   { return Holder{OfSpace, id} }
func Account(id int64) Holder { return Holder{OfAccount, id} }

// Measure is what a quota bounds. Measures are stored, so their texts never change.
type Measure string

const (
	Links       Measure = "links"
	LinksPerDay Measure = "links_per_day"
	CallsPerDay Measure = "api_calls_per_day"
	Domains     Measure = "domains"
)

var Measures = []Measure{Links, LinksPerDay, CallsPerDay, Domains}

func (m Measure) Daily() bool { return m == LinksPerDay || m == CallsPerDay }

const (
	// Unlimited is a limit that lifts the default.
	Unlimited = -1
	maxLimit  = 1<<53 - 1
)

// Limits leaves out the measures that it says nothing about.
type Limits map[Measure]int64

// Check refuses an unknown measure, or a limit that is none.
func Check(m Measure, limit int64) error {
	if !slices.Contains(Measures, m) {
		return fault.Field("quota", fmt.Sprintf("%q is not links, links_per_day, api_calls_per_day or domains", text.Excerpt(string(m))))
	}
	if limit < Unlimited || limit > maxLimit {
		return fault.Field(string(m), fmt.Sprintf("%s must be from 0 to %d, or -1 for no limit", m, int64(maxLimit)))
	}
	return nil
}

func (l Limits) boundLinks() bool { return l.bound(Links) || l.bound(LinksPerDay) }

func (l Limits) bound(m Measure) bool {
	limit, set := l[m]
	return set && limit != Unlimited
}

// Day counts the days of UTC since 1970.
type Day int64

const secondsPerDay = 24 * 60 * 60

func DayOf(t time.Time) Day    { return Day(t.Unix() / secondsPerDay) }
func (d Day) Start() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// Counter names a count.
type Counter struct {
	Holder
	Measure Measure
}

// Count is what a holder has used. Day is 0 unless the measure is daily.
type Count struct {
	Counter
	Day  Day
	Used int64
}

// on starts a daily count afresh on a new day. It never goes back to an earlier one, as the nodes' clocks may differ.
func (c Count) on(day Day) Count {
	if c.Measure.Daily() && day > c.Day {
		c.Day, c.Used = day, 0
	}
	return c
}

func (c Count) exceeded(limit int64) error {
	const code = "quota_exceeded"
	detail := fmt.Sprintf("the %s has reached its quota %s, which is %d", c.Kind, c.Measure, limit)
	if !c.Measure.Daily() || limit == 0 {
		return fault.New(fault.Forbidden, code, detail)
	}
	return fault.Later(code, detail+"; it starts afresh at 00:00 UTC", (c.Day + 1).Start())
}
