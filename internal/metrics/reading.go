package metrics

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/wake"
)

const (
	// A scrape waits this long for a reading, and then takes the last one.
	awaitReading = time.Second
	// A reading is kept a hundred times as long as it took, so it costs its server at most a hundredth of one core.
	restFactor       = 100
	minRest, maxRest = 10 * time.Second, time.Hour
)

var readingUp = describe("jaunt_reading_up", "1 if the last reading from the database or the warehouse worked.", "reading")

// Reading is a collector of figures that another server must be asked for. Only a scrape makes it ask, and one that
// fails leaves the figures out.
type Reading struct {
	name   string
	within time.Duration
	// longestRest is maxRest, unless the reading must notice an outage soon.
	longestRest time.Duration
	read        func(context.Context) ([]prometheus.Metric, error)
	wanted      chan struct{}
	// afterFailure is the longest rest after the last failure in a row.
	afterFailure time.Duration

	mu      sync.Mutex
	figures []prometheus.Metric
	due     time.Time
	// done is closed when the reading that is due has ended.
	done chan struct{}
}

func newReading(name string, within, longestRest time.Duration, read func(context.Context) ([]prometheus.Metric, error)) *Reading {
	return &Reading{name: name, within: within, longestRest: longestRest, read: read, wanted: make(chan struct{}, 1)}
}

// Run takes the readings until ctx ends.
func (r *Reading) Run(ctx context.Context, log *slog.Logger) {
	var warning rarely.Gate
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.wanted:
		}
		if err := r.take(ctx); err != nil && ctx.Err() == nil && warning.Open(time.Now(), 10*time.Minute) {
			log.Warn("some metrics are left out for now", "reading", r.name, "error", err)
		}
	}
}

func (r *Reading) take(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, r.within)
	defer cancel()
	began := time.Now()
	figures, err := r.read(ctx)
	rest := min(max(restFactor*time.Since(began), minRest), r.longestRest)
	if err == nil {
		r.afterFailure = 0
	} else {
		// An outage should not hide the figures for long after it, nor a reading that is too heavy be tried most often.
		r.afterFailure = min(max(2*r.afterFailure, 5*r.within), r.longestRest)
		figures, rest = nil, min(rest, r.afterFailure)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	close(r.done)
	r.figures, r.due, r.done = append(figures, figure(readingUp, oneIf(err == nil), r.name)), time.Now().Add(rest), nil
	return err
}

func (*Reading) Describe(chan<- *prometheus.Desc) {}

func (r *Reading) Collect(to chan<- prometheus.Metric) {
	if done := r.startIfDue(); done != nil {
		select {
		case <-done:
		case <-time.After(awaitReading):
		}
	}
	r.mu.Lock()
	figures := r.figures
	r.mu.Unlock()
	for _, f := range figures {
		to <- f
	}
}

// startIfDue returns nil unless it has started a reading, so that a long one delays only one scrape.
func (r *Reading) startIfDue() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.done != nil || time.Now().Before(r.due) {
		return nil
	}
	r.done = make(chan struct{})
	wake.Up(r.wanted)
	return r.done
}
