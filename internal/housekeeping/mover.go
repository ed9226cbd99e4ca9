package housekeeping

import (
	"context"
	"log/slog"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/pause"
)

const (
	// A step reads up to readBatch links, and moves up to moveBatch. Small batches keep other writes from waiting.
	readBatch = 1024
	moveBatch = 256
	// A step is followed by a rest of so many times its own length, so a busy database slows the job down.
	restPerStep = 4
	retryAfter  = time.Minute
)

// Round is how far the latest walk over the hot links has come.
type Round struct {
	StartedAt time.Time
	AfterID   int64
	Finished  bool
}

type Store interface {
	// ColdRound is zero before the first.
	ColdRound(ctx context.Context) (Round, error)
	HotLinksAfter(ctx context.Context, id int64, limit int) ([]link.Link, error)
	Counts(ctx context.Context, linkIDs []int64) (map[int64]click.Count, error)
	// MoveToCold moves those of the links that are still due once they are locked, and saves the round with them.
	MoveToCold(ctx context.Context, ids []int64, due func(l *link.Link, lastClick time.Time) bool, reached Round) (moved int, err error)
}

// Mover's steps are safe to repeat, and to run on several nodes at once.
type Mover struct {
	Store  Store
	Policy Policy
	Log    *slog.Logger
}

// Run makes rounds until ctx ends.
func (m *Mover) Run(ctx context.Context) {
	for total, rest := 0, time.Duration(0); pause.For(ctx, rest); {
		began := time.Now()
		moved, round, err := m.Step(ctx, began)
		total, rest = total+moved, restPerStep*time.Since(began)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			rest = min(retryAfter, m.Policy.Interval())
			m.Log.Warn("cannot move links to the cold archive", "error", err, "retry_in", rest)
		case round.Finished:
			if total > 0 {
				m.Log.Info("moved links to the cold archive", "links", total)
			}
			total, rest = 0, max(rest, round.StartedAt.Add(m.Policy.Interval()).Sub(began))
		}
	}
}

// Step does the next batch of the stored round. If that is finished, it starts another, or does nothing until one is due.
func (m *Mover) Step(ctx context.Context, now time.Time) (moved int, round Round, err error) {
	if round, err = m.Store.ColdRound(ctx); err != nil {
		return 0, round, err
	}
	// A start in the future means that the clock was set back.
	if since := now.Sub(round.StartedAt); round.Finished && since >= 0 && since < m.Policy.Interval() {
		return 0, round, nil
	}
	if round.Finished || round.StartedAt.IsZero() {
		round = Round{StartedAt: now.Truncate(time.Microsecond)}
	}
	links, err := m.Store.HotLinksAfter(ctx, round.AfterID, readBatch)
	if err != nil {
		return 0, round, err
	}
	due := func(l *link.Link, lastClick time.Time) bool { return m.Policy.isDue(l, lastClick, now) }
	ids, err := m.dueAmong(ctx, links, due)
	if err != nil {
		return 0, round, err
	}
	switch {
	case len(ids) > moveBatch:
		ids, round.AfterID = ids[:moveBatch], ids[moveBatch-1]
	case len(links) == readBatch:
		round.AfterID = links[readBatch-1].ID
	default:
		round.Finished = true
	}
	if moved, err = m.Store.MoveToCold(ctx, ids, due, round); err != nil {
		return 0, round, err
	}
	return moved, round, nil
}

// dueAmong reads the counts of only those links that would be due without a click.
func (m *Mover) dueAmong(ctx context.Context, links []link.Link, due func(*link.Link, time.Time) bool) (ids []int64, err error) {
	var unused []int64
	for i := range links {
		if due(&links[i], time.Time{}) {
			unused = append(unused, links[i].ID)
		}
	}
	counts, err := m.Store.Counts(ctx, unused)
	for i := range links {
		if l := &links[i]; due(l, counts[l.ID].LastAt) {
			ids = append(ids, l.ID)
		}
	}
	return ids, err
}
