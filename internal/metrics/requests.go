package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/jaunt/jaunt/internal/observe"
)

var (
	redirects       = describe("jaunt_redirects_total", "Visits to short links.", "outcome")
	redirectSeconds = describe("jaunt_redirect_duration_seconds", "Time from reading a visit to a known link to having its answer.")
	requests        = describe("jaunt_requests_total", "Requests other than visits to short links.", "protocol", "route", "status")
	requestSeconds  = describe("jaunt_request_duration_seconds", "Time from reading a request's head to the end of its answer.", "protocol", "route")
	refusals        = describe("jaunt_refusals_total", "Errors that calls, or items of bulk calls, were answered with.", "code")
	blockedLinks    = describe("jaunt_blocked_links", "Links at which this node has stopped a visitor in 24 hours, up to 10,000.")
)

// Requests collects what a node has answered.
func Requests(o *observe.Observer) prometheus.Collector {
	return collector(func(to chan<- prometheus.Metric) {
		visits := o.Visits()
		histogram(to, redirectSeconds, &visits)
		for i, outcome := range observe.VisitOutcomes {
			counter(to, redirects, int64(visits.ByOutcome[i]), outcome)
		}
		for route, sums := range o.Routes {
			histogram(to, requestSeconds, &sums, string(route.Protocol), route.Name)
			for i, class := range observe.StatusClasses {
				counter(to, requests, int64(sums.ByOutcome[i]), string(route.Protocol), route.Name, class)
			}
		}
		for code, count := range o.Refusals {
			counter(to, refusals, count, code)
		}
		gauge(to, blockedLinks, float64(o.BlockedLinks(time.Now())))
	})
}

func histogram(to chan<- prometheus.Metric, desc *prometheus.Desc, sums *observe.Sums, labels ...string) {
	buckets := map[float64]uint64{}
	for i, bound := range observe.Bounds {
		buckets[bound.Seconds()] = sums.Within[i]
	}
	to <- prometheus.MustNewConstHistogram(desc, sums.Count, sums.Seconds, buckets, labels...)
}
