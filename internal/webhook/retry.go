package webhook

import (
	"math/rand/v2"
	"net/http"
	"time"
)

const (
	longestRest = 5 * time.Minute
	// A webhook is disabled once it has failed both so often and for so long, with no success in between.
	hopelessFailures = 20
	hopelessAfter    = 5 * 24 * time.Hour
)

// retryAfter holds the waits between the attempts of a delivery.
var retryAfter = [...]time.Duration{
	5 * time.Second, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 5 * time.Hour, 10 * time.Hour, 14 * time.Hour,
	20 * time.Hour, 24 * time.Hour,
}

type outcome struct {
	Attempt
	// wait is what the receiver asked for with Retry-After.
	wait time.Duration
}

func (o *outcome) succeeded() bool { return o.Status/100 == 2 }

func (o *outcome) endedAt() time.Time {
	return o.At.Add(time.Duration(o.Milliseconds) * time.Millisecond)
}

func (d *Delivery) note(o outcome) {
	d.Attempts = append(d.Attempts, o.Attempt)
	switch {
	case o.succeeded():
		d.State, d.DueAt = Delivered, time.Time{}
	case len(d.Attempts) > len(retryAfter):
		d.State, d.DueAt = Failed, time.Time{}
	default:
		wait := retryAfter[len(d.Attempts)-1]
		d.DueAt = o.endedAt().Add(wait + rand.N(wait/10)).Truncate(time.Microsecond)
	}
}

// note reports whether the webhook should be disabled.
func (q *Queue) note(o outcome) (hopeless bool) {
	if o.succeeded() {
		q.forgetFailures()
		return false
	}
	q.FailingSince = earlier(q.FailingSince, o.At)
	// A receiver that refuses one event is up, and may take the next.
	if o.Status/100 != 4 || o.Status == http.StatusRequestTimeout || o.Status == http.StatusTooManyRequests {
		q.RestUntil = o.endedAt().Add(max(o.wait, min(time.Second<<min(q.Failures, 16), longestRest)))
	}
	q.Failures++
	return o.Status == http.StatusGone || q.Failures >= hopelessFailures && o.At.Sub(q.FailingSince) >= hopelessAfter
}

func (q *Queue) forgetFailures() {
	q.Failures, q.FailingSince, q.RestUntil = 0, time.Time{}, time.Time{}
}
