package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/jaunt/jaunt/internal/gather"
)

var (
	codeCalls      = describe("jaunt_region_code_calls_total", "Calls to other regions about codes that were unknown here.")
	gatheringUp    = describe("jaunt_region_gathering_up", "1 unless the gathering of other regions' clicks fails.")
	clicksGathered = describe("jaunt_region_clicks_gathered_total", "Clicks that came from other regions.")
	clicksSkipped  = describe("jaunt_region_clicks_skipped_total", "Other regions' clicks that were gone from their streams.")
	clickBacklog   = describe("jaunt_region_click_backlog_messages", "Messages that wait in other regions' streams of clicks.")
)

// RegionTraffic is what one node of a region counts for itself.
func RegionTraffic(calls func() int64, gathering func() gather.Status) prometheus.Collector {
	return collector(func(to chan<- prometheus.Metric) {
		status := gathering()
		counter(to, codeCalls, calls())
		counter(to, clicksGathered, status.Gathered)
		counter(to, clicksSkipped, status.Skipped)
		if status.Running {
			gauge(to, gatheringUp, oneIf(status.Err == nil))
			gauge(to, clickBacklog, float64(status.Backlog))
		}
	})
}
