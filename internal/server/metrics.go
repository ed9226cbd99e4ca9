package server

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/jaunt/jaunt/internal/metrics"
)

type metricsParts struct {
	metrics http.Handler
	// metricsSocket is nil unless the metrics have a listener of their own.
	metricsSocket net.Listener
}

// MetricsAddress is the host and port of the metrics' own listener, or empty if they have none.
func (s *Server) MetricsAddress() string {
	if s.metricsSocket == nil {
		return ""
	}
	return s.metricsSocket.Addr().String()
}

func (s *Server) claimMetrics(ctx context.Context) (err error) {
	if s.settings.MetricsListen == "" {
		return nil
	}
	if s.metricsSocket, err = new(net.ListenConfig).Listen(ctx, "tcp", s.settings.MetricsListen); err != nil {
		return fmt.Errorf("%w; choose another address with --metrics-listen", err)
	}
	s.onStop(func() error {
		s.metricsSocket.Close() // Serving has closed it already, unless the start failed.
		return nil
	})
	return nil
}

func (s *Server) serveMetrics(context.Context) error {
	collectors := []prometheus.Collector{metrics.Regions{Service: s.services.Regions}}
	if s.exchange != nil {
		collectors = append(collectors, metrics.RegionTraffic{CodeCalls: s.asker.Asked, Gathering: s.Gathering})
	}
	if s.backupSchedule != nil {
		collectors = append(collectors, s.backupSchedule)
	}
	s.metrics = metrics.Handler(s.log, collectors...)
	if s.metricsSocket == nil {
		return nil
	}
	paths := http.NewServeMux()
	paths.Handle("GET "+metrics.Path, s.metrics)
	own := &http.Server{Handler: paths, ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() { _ = own.Serve(s.metricsSocket) }() // Links matter more, and a scraper reports its own failures.
	s.log.Info("serving metrics without a key", "metrics_listen", s.MetricsAddress())
	s.onStop(own.Close)
	return nil
}
