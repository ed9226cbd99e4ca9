package metrics

import (
	"context"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/regional"
)

// surveyWithin is less than the 10 seconds that Prometheus waits by default.
const surveyWithin = 5 * time.Second

var (
	// Operators often give their targets a label "region", which would clash.
	byPeer = []string{"peer"}

	regionNumber  = prometheus.NewDesc("jaunt_region_number", "The number of this node's region.", nil, nil)
	regionUp      = prometheus.NewDesc("jaunt_region_up", "1 if the region lags by less than 30 seconds and the exchange with it has no error.", byPeer, nil)
	regionLag     = prometheus.NewDesc("jaunt_region_lag_seconds", "All of the region's writes that are older than this are here.", byPeer, nil)
	regionBacklog = prometheus.NewDesc("jaunt_region_backlog_records", "Records from here that the region has not confirmed, up to 100,000.", byPeer, nil)
	regionParked  = prometheus.NewDesc("jaunt_region_parked_messages", "The region's messages that cannot be applied yet.", byPeer, nil)
	openConflicts = prometheus.NewDesc("jaunt_region_open_conflicts", "Conflicts that nobody has dismissed.", []string{"kind"}, nil)

	contests = []region.Contest{
		region.OverCode, region.OverHandle, region.OverUsername, region.OverName, region.OverNamespace, region.OverDomain,
		region.OverIdentity, region.OverEmail, region.OverOwners,
	}
)

// Regions collects nothing without regions.
type Regions struct{ Service *regional.Service }

func (Regions) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{regionNumber, regionUp, regionLag, regionBacklog, regionParked, openConflicts} {
		to <- desc
	}
}

func (r Regions) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), surveyWithin)
	defer cancel()
	survey, err := r.Service.Survey(ctx, access.Caller{Admin: true})
	if err != nil {
		to <- prometheus.NewInvalidMetric(regionUp, err)
	}
	if err != nil || survey.Here == 0 {
		return
	}
	gauge(to, regionNumber, float64(survey.Here))
	for _, m := range survey.Members {
		peer := strconv.FormatInt(int64(m.ID), 10)
		if m.RetiredAt.IsZero() {
			gauge(to, regionUp, oneIf(m.Up), peer)
		}
		if !m.Here {
			gauge(to, regionParked, float64(m.Parked), peer)
		}
		if !m.Here && m.RetiredAt.IsZero() {
			gauge(to, regionLag, m.Lag.Seconds(), peer)
			gauge(to, regionBacklog, float64(m.Backlog), peer)
		}
	}
	for _, contest := range contests {
		gauge(to, openConflicts, float64(survey.Conflicts[contest]), string(contest))
	}
}
