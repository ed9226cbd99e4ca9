package gather

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/region"
)

// patience keeps the log quiet while a region starts or joins.
const patience = 5 * time.Second

// Status counts since this node's start.
type Status struct {
	// Running says that this node is one that gathers.
	Running bool
	// Gathered counts the clicks that came, without repeats. Skipped had left their streams unread, or never reached them.
	Gathered, Skipped int64
	// Backlog is the number of messages that waited in the streams when each was last read.
	Backlog int64
	// Err is the current trouble, if any.
	Err error
}

type state struct {
	running           atomic.Bool
	gathered, skipped atomic.Int64
	backlogs          [region.Last + 1]atomic.Int64
	// following and hearing are about each region's clicks and its erasures.
	following, hearing [region.Last + 1]trouble
	tidying            trouble
}

func (g *Gatherer) Status() Status {
	s := &g.state
	status := Status{Running: s.running.Load(), Gathered: s.gathered.Load(), Skipped: s.skipped.Load(), Err: s.tidying.get()}
	for id := range s.backlogs {
		status.Backlog += s.backlogs[id].Load()
		status.Err = errors.Join(status.Err, s.following[id].get(), s.hearing[id].get())
	}
	return status
}

type trouble struct {
	mu      sync.Mutex
	err     error
	since   time.Time
	warning rarely.Gate
}

func (t *trouble) get() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err
}

// note records how a job stands, and logs a lasting failure now and then. A job that has ended has no trouble.
func (g *Gatherer) note(ctx context.Context, t *trouble, job string, of region.ID, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil || ctx.Err() != nil {
		t.err = nil
		return
	}
	if t.err == nil {
		t.since = time.Now()
	}
	t.err = fmt.Errorf("%s region %d: %w", job, of, err)
	if time.Since(t.since) >= patience && t.warning.Open(time.Now(), time.Minute) {
		g.Log.Warn("cannot "+job+" a region", "region", of, "error", err)
	}
}
