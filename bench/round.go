package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

// redirectRound is one run of wrk against one server.
type redirectRound struct {
	wrkResult
	// cpu is counted until every click is stored and the server is idle.
	cpu time.Duration

	// The rest is Jaunt's alone. cpuToExit adds the work that it puts off: saving the per-link counters, and the
	// databases' checkpoints.
	cpuToExit               time.Duration
	ready, warm             time.Duration
	stored                  int64
	hitRate                 float64
	resident, peakResident  float64
	cacheBytes, cacheBudget float64
}

func (r redirectRound) cpuEach() float64       { return microsecondsEach(r.cpu, r.answers) }
func (r redirectRound) cpuToExitEach() float64 { return microsecondsEach(r.cpuToExit, r.answers) }
func (r redirectRound) p99Millis() float64     { return milliseconds(r.p99) }

func (r redirectRound) String() string {
	return fmt.Sprintf("%s/s, %.1f CPU µs each, P99 %.1f ms", whole(r.rate()), r.cpuEach(), r.p99Millis())
}

// jauntRound runs the server for this round alone, so that no work that it puts off falls into another's round.
func jauntRound(ctx context.Context, o process.Options, load *wrk, m mix, codes []string) (r redirectRound, err error) {
	o.Wrapper = load.server
	server, err := process.Start(ctx, o)
	if err != nil {
		return r, err
	}
	defer server.Kill()
	preloading, cancel := context.WithTimeout(ctx, time.Hour)
	defer cancel()
	if _, err := server.WaitWarm(preloading); err != nil {
		return r, err
	}
	r.ready, r.warm = server.ReadyAfter, time.Since(server.Started)
	// HEAD leaves no clicks for the measured run to store. A miss leaves none anyway, and wrk would wait for its page.
	method := http.MethodHead
	if m.missing {
		method = http.MethodGet
	}
	if err := errors.Join(checkSample(server.Client, codes), load.warm(ctx, server.URL, method, m, codes)); err != nil {
		return r, err
	}

	before, cpuBefore, err := settle(ctx, server)
	if err != nil {
		return r, err
	}
	if r.wrkResult, err = load.measure(ctx, server.URL, m, codes); err != nil {
		return r, err
	}
	after, cpuAfter, err := settle(ctx, server)
	if err != nil {
		return r, err
	}
	if r.resident, r.peakResident, err = residentBytes(server.PID()); err != nil {
		return r, err
	}
	if err := server.Stop(); err != nil {
		return r, err
	}

	r.cpu, r.cpuToExit = cpuAfter-cpuBefore, server.TotalCPU()-cpuBefore
	hits, misses := after.Cache.Hits-before.Cache.Hits, after.Cache.Misses-before.Cache.Misses
	r.hitRate = float64(hits) / float64(max(hits+misses, 1))
	r.cacheBytes, r.cacheBudget = float64(after.Cache.Bytes), float64(after.Cache.BudgetBytes)
	r.stored = after.Clicks.Stored
	switch {
	case after.Clicks.Dropped > 0:
		return r, fmt.Errorf("%d clicks were dropped", after.Clicks.Dropped)
	case m.missing && r.stored > 0:
		return r, fmt.Errorf("unknown codes left %d clicks", r.stored)
	case m.missing:
		return r, nil
	}
	return r, checkRecorded("clicks stored", r.stored, r.answers)
}

// settle waits until every click is stored and the server is idle.
func settle(ctx context.Context, server *process.Server) (status process.Status, cpu time.Duration, err error) {
	// The first wait for idleness lets the requests that wrk left in flight arrive.
	if _, err = cpuWhenIdle(ctx, server.PID()); err != nil {
		return status, 0, err
	}
	if status, err = server.WaitStored(ctx); err != nil {
		return status, 0, err
	}
	cpu, err = cpuWhenIdle(ctx, server.PID())
	return status, cpu, err
}

// checkWarehouse asks the statistics for the clicks that the rounds reported as stored.
func checkWarehouse(ctx context.Context, o process.Options, rounds []redirectRound) error {
	var want int64
	for _, r := range rounds {
		want += r.stored
	}
	server, err := process.Start(ctx, o)
	if err != nil {
		return err
	}
	defer server.Kill()
	stats, err := server.Stats("")
	if err != nil {
		return err
	}
	if stats.Clicks != want || stats.Bots != 0 {
		return fmt.Errorf("the statistics show %d clicks and %d bots, want %d and 0", stats.Clicks, stats.Bots, want)
	}
	return server.Stop()
}
