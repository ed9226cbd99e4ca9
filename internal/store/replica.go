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
	// epoch is the replica's at that time.
	epoch   int64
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
	// behindSince is nil unless a goal is unmet.
	behindSince atomic.Pointer[time.Time]
	// term is nil unless the replica is in use.
	term atomic.Pointer[term]
	// outages counts the times that it stopped answering, and moves those that the primary changed.
	outages atomic.Int64
	moves   *atomic.Int64
}

// epoch changes whenever the replica may have come to hold commits that the primary lacks, as a former primary can.
func (r *replica) epoch() int64 { return r.outages.Load() + r.moves.Load() }

func (r *replica) hasReached(moment int64) bool {
	proven := r.proven.Load()
	return proven != nil && r.term.Load() != nil && proven.moment >= moment && proven.epoch == r.epoch()
}

// follow keeps the replica's proof up to date until ctx ends.
func (r *replica) follow(ctx context.Context, primary *Store) {
	defer r.engine.reads.Close()
	// The primary is read apart from the probes, so that its faults are not taken for the replica's.
	var setter sync.WaitGroup
	defer setter.Wait()
	setter.Go(func() { r.setGoals(ctx, primary) })

	var commits map[int64]int64
	var warned, answered bool
	usedAt := time.Now()
	r.watch(ctx, silencesToTrip, func(ctx context.Context, conn driver.Conn) (err error) {
		commits, err = pairs[int64, int64](ctx, conn, laneCommits)
		return err
	}, func(err error) {
		if answered && err != nil {
			r.outages.Add(1)
		}
		if answered = err == nil; answered {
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
		r.behindSince.Store(nil)
	}
	if proven := r.proven.Load(); proven == nil || proven.epoch != r.epoch() || !proven.within(commits) {
		return errLagging
	}
	return nil
}

// setGoals keeps a goal until it is met, since under steady writes a replica never has all that the primary has now.
func (r *replica) setGoals(ctx context.Context, primary *Store) {
	var setAt time.Time
	marked := int64(-1)
	for more := true; more; more = pause.For(ctx, probeEvery/2) {
		next := &progress{epoch: r.epoch(), moment: primary.replicas.now(), commits: map[int64]int64{}}
		if next.epoch != marked {
			// A former primary may have one commit of this lane that was never acknowledged, but not two.
			if primary.commitNothing(ctx) != nil || primary.commitNothing(ctx) != nil { //nolint:staticcheck // Each call commits.
				continue
			}
			marked, setAt = next.epoch, time.Time{}
		}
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
			r.behindSince.CompareAndSwap(nil, new(setAt))
		}
	}
}

// commitNothing only raises the count of commits in this process's lane.
func (s *Store) commitNothing(ctx context.Context) error {
	return s.write(ctx, nil, func(tx *Tx) error {
		tx.wrote = true
		return nil
	})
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
