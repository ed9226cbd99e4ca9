package server

import (
	"context"
	"net"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/jaunt/jaunt/internal/metrics"
	"github.com/jaunt/jaunt/internal/observe"
	"github.com/jaunt/jaunt/internal/tracing"
)

type metricsParts struct {
	// collectors takes those of any step before serveMetrics.
	collectors []prometheus.Collector
	metrics    http.Handler
	// metricsSocket is nil unless the metrics have a listener of their own.
	metricsSocket net.Listener
	observer      *observe.Observer
	// traces is nil unless they are sent.
	traces *tracing.Sender
}

// MetricsAddress is the host and port of the metrics' own listener, or empty if they have none.
func (s *Server) MetricsAddress() string {
	if s.metricsSocket == nil {
		return ""
	}
	return s.metricsSocket.Addr().String()
}

func (s *Server) claimMetrics(ctx context.Context) (err error) {
	s.metricsSocket, err = s.listenPrivately(ctx, "metrics-listen", s.settings.MetricsListen)
	return err
}

func (s *Server) serveMetrics(ctx context.Context) error {
	s.collectors = append(s.collectors, metrics.Requests(s.observer), metrics.Node(s.status, s.settings.JournalBytes),
		metrics.Segments(s.ids.Headrooms), metrics.Replicas(s.store), metrics.Blocklist(s.services.Blocklist), metrics.Regions{Service: s.services.Regions})
	if s.exchange != nil {
		s.collectors = append(s.collectors, metrics.RegionTraffic(s.asker.Asked, s.Gathering))
	}
	if s.traces != nil {
		s.collectors = append(s.collectors, metrics.Traces(s.traces.Failures))
	}
	readings := []*metrics.Reading{metrics.CodeSpace(s.store)}
	// These are the same on every node, so the many that only redirect do not ask.
	if s.settings.Roles.Worker {
		readings = append(readings, metrics.ActiveLinks(s.warehouse.ActiveLinks), metrics.Quotas(s.services.Quotas, s.store.QuotaCensus))
	}
	for _, reading := range readings {
		s.collectors = append(s.collectors, reading)
		s.runUntilStop(ctx, func(ctx context.Context) { reading.Run(ctx, s.log) })
	}
	s.metrics = metrics.Handler(s.log, s.collectors...)
	if s.metricsSocket != nil {
		paths := http.NewServeMux()
		paths.Handle("GET "+metrics.Path, s.metrics)
		s.servePrivately(s.metricsSocket, paths)
		s.log.Info("serving metrics without a key", "metrics_listen", s.MetricsAddress())
	}
	return nil
}
