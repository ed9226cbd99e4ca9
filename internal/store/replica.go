package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/pause"
)

const (
	laneCommits = "SELECT id, commits FROM lanes"
	// A goal is given up after this, since it may hold a lane that has been trimmed.
	goalLasts = 10 * time.Second
)

var errLagging = errors.New("it lacks commits that the primary has")

// progress is each lane's count of commits on the primary, as read after a moment.
type progress struct {
	moment  int64
	commits map[int64]int64
}

func (p *progress) within(commits map[int64]int64) bool {
	for lane, count := range p.commits {
		if commits[lane] < count {
			return false
		}
	}
	return true
}

// replica is a server that copies the primary.
type replica struct {
	*host
	engine *engine
	log    *slog.Logger
	// goal is what the replica is to prove next, and proven the last goal that it met.
	goal, proven atomic.Pointer[progress]
	// term is nil unless the replica is in use.
	term atomic.Pointer[term]
}

func (r *replica) hasReached(moment int64) bool {
	return r.term.Load() != nil && r.proven.Load().moment >= moment
}

// follow keeps the replica's proof up to date until ctx ends.
func (r *replica) follow(ctx context.Context, primary *engine, now func() int64) {
	defer r.engine.reads.Close()
	// The primary is read apart from the probes, so that its faults are not taken for the replica's.
	var setter sync.WaitGroup
	defer setter.Wait()
	setter.Go(func() { r.setGoals(ctx, primary, now) })

	var commits map[int64]int64
	var warned bool
	usedAt := time.Now()
	r.watch(ctx, func(ctx context.Context, conn driver.Conn) (err error) {
		commits, err = pairs[int64, int64](ctx, conn, laneCommits)
		return err
	}, func(err error) {
		if err == nil {
			err = r.judge(commits)
		}
		if t := r.term.Load(); err == nil && t == nil {
			r.term.Store(r.beginTerm())
			r.log.Info("using a database replica", "host", r.name)
			warned = false
		} else if err != nil && t != nil {
			r.term.Store(nil)
			t.end(err)
		}
		// Any replica needs a moment for a new proof.
		if err == nil {
			usedAt = time.Now()
		} else if !warned && (!errors.Is(err, errLagging) || time.Since(usedAt) > goalLasts) {
			r.log.Warn("cannot use a database replica; its reads go to the primary", "host", r.name, "error", err)
			warned = true
		}
	})
}

func (r *replica) judge(commits map[int64]int64) error {
	if goal := r.goal.Load(); goal != nil && goal.within(commits) {
		r.proven.Store(goal)
	}
	if proven := r.proven.Load(); proven == nil || !proven.within(commits) {
		return errLagging
	}
	return nil
}

// setGoals keeps a goal until it is met, since under steady writes a replica never has all that the primary has now.
func (r *replica) setGoals(ctx context.Context, primary *engine, now func() int64) {
	var setAt time.Time
	for more := true; more; more = pause.For(ctx, probeEvery/2) {
		next := &progress{moment: now(), commits: map[int64]int64{}}
		if goal := r.goal.Load(); time.Since(setAt) < goalLasts && (goal != r.proven.Load() || r.hasReached(next.moment)) {
			continue
		}
		err := primary.each(ctx, primary.reads, laneCommits, nil, func(rows *sql.Rows) error {
			var lane, count int64
			err := rows.Scan(&lane, &count)
			next.commits[lane] = count
			return err
		})
		if err == nil {
			r.goal.Store(next)
			setAt = time.Now()
		}
	}
}

// Connect has each new connection repeat the proof, since a replica may have restarted from an earlier state.
func (r *replica) Connect(ctx context.Context) (driver.Conn, error) {
	t := r.term.Load()
	if t == nil {
		return nil, errLagging
	}
	return t.connect(ctx, func(ctx context.Context, conn driver.Conn) error {
		proven := r.proven.Load()
		commits, err := pairs[int64, int64](ctx, conn, laneCommits)
		if err == nil && !proven.within(commits) {
			return errLagging
		}
		return err
	})
}

func (r *replica) Driver() driver.Driver { return r.connector.Driver() }
