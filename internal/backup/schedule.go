package backup

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/jaunt/jaunt/internal/pause"
)

// The wait after a failure starts at this and doubles, up to the period of the backups.
const firstRetry = 15 * time.Second

var (
	lastSuccessMetric = prometheus.NewDesc("jaunt_backup_last_success_timestamp_seconds",
		"When the newest backup in the place of --backup-to was taken, or 0 if none is known.", nil, nil)
	failuresMetric = prometheus.NewDesc("jaunt_backup_failures_total", "Scheduled backups and prunings that failed, and chains of backups found damaged.", nil, nil)
)

// Schedule makes a server's backups. It is a prometheus.Collector.
type Schedule struct {
	Live  *Live
	Place Place
	// Keep is 0 for ever.
	Every, FullEvery, Keep time.Duration

	lastSuccess, failures atomic.Int64
}

// Run works until ctx ends.
func (s *Schedule) Run(ctx context.Context) {
	for retry := firstRetry; ; {
		wait, err := s.step(ctx)
		if err == nil {
			retry = firstRetry
		} else if ctx.Err() == nil {
			wait = min(retry, s.Every)
			retry = 2 * wait
			s.failures.Add(1)
			s.Live.log.Error("a backup failed, and will be tried again", "place", s.Place.String(), "retry_in", wait.String(), "error", err)
		}
		if !pause.For(ctx, wait) {
			return
		}
	}
}

// step asks the place when the next backup is due, so that a restart changes nothing.
func (s *Schedule) step(ctx context.Context) (wait time.Duration, err error) {
	all, err := s.Place.entries(ctx)
	if err != nil {
		return 0, err
	}
	own, err := s.Live.describe()
	if err != nil {
		return 0, err
	}
	last, err := s.Place.last(ctx, all, &own)
	if err != nil {
		return 0, err
	}
	if last != nil {
		s.lastSuccess.Store(last.TakenAt.Unix())
		// One from the future says that the clock was set back.
		if age := time.Since(last.TakenAt); age >= 0 && age < s.Every {
			return s.Every - age, nil
		}
	}
	// This follows a failure too, since a place that is full takes no backup until old ones have gone.
	defer s.prune(ctx)
	m, err := s.Place.Take(ctx, s.Live.snapshot, s.FullEvery)
	if err != nil {
		return 0, err
	}
	s.lastSuccess.Store(m.TakenAt.Unix())
	if m.Damage != nil {
		s.failures.Add(1)
		s.Live.log.Error("earlier backups are damaged or unreadable, so a full one was made", "place", s.Place.String(), "error", m.Damage)
	}
	s.Live.log.Info("made a backup", "place", s.Place.String(), "name", m.Name, "full", m.Full(), "bytes", m.Stored())
	return 0, nil
}

func (s *Schedule) prune(ctx context.Context) {
	if s.Keep == 0 {
		return
	}
	if _, err := s.Place.Prune(ctx, s.Keep, time.Now()); err != nil && ctx.Err() == nil {
		s.failures.Add(1)
		s.Live.log.Error("old backups could not be removed, which is tried again after the next", "place", s.Place.String(), "error", err)
	}
}

func (s *Schedule) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(s, out) }

func (s *Schedule) Collect(out chan<- prometheus.Metric) {
	out <- prometheus.MustNewConstMetric(lastSuccessMetric, prometheus.GaugeValue, float64(s.lastSuccess.Load()))
	out <- prometheus.MustNewConstMetric(failuresMetric, prometheus.CounterValue, float64(s.failures.Load()))
}
