package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/jaunt/jaunt/internal/gather"
)

var (
	codeCalls      = prometheus.NewDesc("jaunt_region_code_calls_total", "Calls to other regions about codes that were unknown here.", nil, nil)
	gatheringUp    = prometheus.NewDesc("jaunt_region_gathering_up", "1 unless the gathering of other regions' clicks fails.", nil, nil)
	clicksGathered = prometheus.NewDesc("jaunt_region_clicks_gathered_total", "Clicks that came from other regions.", nil, nil)
	clicksSkipped  = prometheus.NewDesc("jaunt_region_clicks_skipped_total", "Other regions' clicks that were gone from their streams.", nil, nil)
	clickBacklog   = prometheus.NewDesc("jaunt_region_click_backlog_messages", "Messages that wait in other regions' streams of clicks.", nil, nil)
)

// RegionTraffic is what one node of a region counts for itself.
type RegionTraffic struct {
	CodeCalls func() int64
	Gathering func() gather.Status
}

func (RegionTraffic) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{codeCalls, gatheringUp, clicksGathered, clicksSkipped, clickBacklog} {
		to <- desc
	}
}

func (r RegionTraffic) Collect(to chan<- prometheus.Metric) {
	status := r.Gathering()
	counter(to, codeCalls, r.CodeCalls())
	counter(to, clicksGathered, status.Gathered)
	counter(to, clicksSkipped, status.Skipped)
	if status.Running {
		gauge(to, gatheringUp, oneIf(status.Err == nil))
		gauge(to, clickBacklog, float64(status.Backlog))
	}
}
