package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/jaunt/jaunt/internal/pause"
)

const (
	probeEvery  = 500 * time.Millisecond
	probeWithin = 2 * time.Second
	// One silence may be this process's own stall.
	silencesToTrip = 2
	// With no other host to move to, running work may sit out a pause of as long as a statement may take.
	silencesToTripAlone = uint32(statementTimeout / (probeEvery + probeWithin))
)

var (
	errSilent = errors.New("it does not answer in time")
	errBusy   = errors.New("it answers others, but not the probe")
)

// prober asks a host one question again and again, on a connection of its own.
type prober struct {
	*host
	ask  func(context.Context, driver.Conn) error
	conn driver.Conn
}

// watch reports the outcome of each probe until ctx ends, and errSilent once the host's circuit breaker is open. Only
// probes count towards that, so no slow query and no impatient caller can open it. Neither does a refusal, which is
// quick by itself.
func (h *host) watch(ctx context.Context, silences uint32, ask func(context.Context, driver.Conn) error, report func(error)) {
	p := &prober{host: h, ask: ask}
	defer p.hangUp()
	breaker := gobreaker.NewCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:     probeEvery / 2,
		ReadyToTrip: func(c gobreaker.Counts) bool { return c.ConsecutiveFailures >= silences },
		IsExcluded:  func(err error) bool { return err != nil && !errors.Is(err, errSilent) },
	})
	for first := true; first || pause.For(ctx, probeEvery); first = false {
		limit := probeWithin
		if first || breaker.State() != gobreaker.StateClosed {
			// A name may have a dead address before a live one.
			limit = max(limit, 2*h.connectTimeout)
		}
		_, err := breaker.Execute(func() (struct{}, error) { return struct{}{}, p.probe(ctx, limit) })
		excused := errors.Is(err, errBusy) || errors.Is(err, errSilent) && !first && breaker.State() == gobreaker.StateClosed
		if !excused && ctx.Err() == nil {
			report(err)
		}
	}
}

func (p *prober) probe(ctx context.Context, limit time.Duration) error {
	began, reused := time.Now(), p.conn != nil
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	p.spoke.Store(false)
	err := p.try(ctx)
	if err != nil && reused && ctx.Err() == nil {
		// One broken connection says nothing of the host.
		err = p.try(ctx)
	}
	switch {
	case err == nil || time.Since(began) < probeWithin:
		return err
	case p.spoke.Load():
		return errBusy
	}
	return fmt.Errorf("%w: %w", errSilent, err)
}

func (p *prober) try(ctx context.Context) error {
	if p.conn == nil {
		conn, err := p.connector.Connect(ctx)
		if err != nil {
			return err
		}
		p.conn = conn
	}
	err := p.ask(ctx, p.conn)
	if err != nil {
		p.hangUp()
	}
	return err
}

func (p *prober) hangUp() {
	if p.conn != nil {
		_ = p.conn.Close()
		p.conn = nil
	}
}
