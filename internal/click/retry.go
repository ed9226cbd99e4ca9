package click

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"
)

const (
	firstRetry   = 100 * time.Millisecond
	slowestRetry = 10 * time.Second
	// No call to a sink may hold up the other for longer.
	sinkTimeout = 2 * time.Minute
	// Reading a position is one look-up, so a sink that hangs there is soon given up.
	positionTimeout = 5 * time.Second
	complainEvery   = time.Minute
)

// A turn is a lock that a caller can give up waiting for.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) give() { <-t }

// health remembers whether a step of the pipeline is failing, and when to try it again.
type health struct {
	step string
	log  *slog.Logger

	mu                  sync.Mutex
	err                 error
	delay               time.Duration
	retryAt, complained time.Time
}

// note records an attempt's outcome and returns it. Being cancelled is no failure of the step.
func (h *health) note(ctx context.Context, err error) error {
	if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case err != nil:
		h.delay = min(max(2*h.delay, firstRetry), slowestRetry)
		h.retryAt = time.Now().Add(h.delay)
		if time.Since(h.complained) >= complainEvery {
			h.complained = time.Now()
			h.log.Error("clicks are waiting in the journal", "step", h.step, "error", err)
		}
	case h.err != nil:
		h.delay, h.retryAt = 0, time.Time{}
		h.log.Info("clicks are flowing again", "step", h.step)
	}
	h.err = err
	return err
}

// state returns the last failure, if the step has not succeeded since, and how long to wait before trying again.
func (h *health) state() (wait time.Duration, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return max(time.Until(h.retryAt), 0), h.err
}

func (h *health) due() bool {
	wait, _ := h.state()
	return wait == 0
}
