package observe

import (
	"context"
	"maps"
	"net/http"
	"sync"
	"time"
)

// Outcome is what became of a visit to a short link.
type Outcome int

const (
	Redirected Outcome = iota
	// Shown is any other answer of a working link, such as a form for its password.
	Shown
	NotFound
	Gone
	Blocked
	Limited
	Failed
)

var VisitOutcomes = [...]string{
	Redirected: "redirected", Shown: "shown", NotFound: "not_found", Gone: "gone", Blocked: "blocked", Limited: "limited", Failed: "failed",
}

// OutcomeOf never gives Blocked, whose status other answers share.
func OutcomeOf(status int) Outcome {
	switch {
	case status/100 == 3:
		return Redirected
	case status == http.StatusNotFound:
		return NotFound
	case status == http.StatusGone:
		return Gone
	case status == http.StatusTooManyRequests:
		return Limited
	case status >= http.StatusInternalServerError:
		return Failed
	}
	return Shown
}

// CountVisit reads the clock once, takes no lock and allocates nothing. It reports whether to trace the visit.
// One that is not timed may wait by design, as for a password's check or for other regions' word on an unknown code.
func (o *Observer) CountVisit(stripe uint32, outcome Outcome, began time.Time, timed bool) (drawn bool) {
	if timed {
		o.visits.add(stripe, int(outcome), time.Since(began))
	} else {
		o.untimed.add(stripe, int(outcome), 0)
	}
	return o.draws(o.VisitRatio)
}

// Visits has Outcome for its outcomes.
func (o *Observer) Visits() Sums {
	s := o.visits.sums()
	for outcome, count := range o.untimed.sums().ByOutcome {
		s.ByOutcome[outcome] += count
	}
	return s
}

// Describe gives a visit that is over a Request, for the log, and a span if it was drawn.
func (o *Observer) Describe(origin Origin, began time.Time, status int, drawn bool) *Request {
	r := new(Request)
	if r.open(context.Background(), o, Route{Protocol: HTTP, Name: "redirect"}, origin, began); drawn {
		r.startSpan()
		r.endSpan(status)
	}
	return r
}

const (
	maxBlockedLinks = 10_000
	blockedFor      = 24 * time.Hour
)

// blockedLinks stands in for a count of all blocked links, for which every destination would have to be judged.
type blockedLinks struct {
	mu        sync.Mutex
	stoppedAt map[int64]time.Time
}

// NoteBlocked remembers a link at which a visitor was stopped.
func (o *Observer) NoteBlocked(linkID int64, at time.Time) {
	b := &o.blocked
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stoppedAt == nil {
		b.stoppedAt = map[int64]time.Time{}
	}
	if _, known := b.stoppedAt[linkID]; known || len(b.stoppedAt) < maxBlockedLinks {
		b.stoppedAt[linkID] = at
	}
}

// BlockedLinks counts those at which a visitor was stopped within the day before now.
func (o *Observer) BlockedLinks(now time.Time) int {
	b := &o.blocked
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.stoppedAt, func(_ int64, at time.Time) bool { return now.Sub(at) > blockedFor })
	return len(b.stoppedAt)
}
