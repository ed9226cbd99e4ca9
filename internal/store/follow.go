package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/wake"
)

const (
	pollEvery = 200 * time.Millisecond
	// A request waits no longer than this to hear of other processes' commits.
	catchUpWithin = 3 * time.Second
)

var errBehind = fault.Outage("store_unavailable", "the database does not answer", errors.New("the change feed cannot be read in time"))

// follower tells this process's subscribers what other processes commit.
type follower struct {
	feed *feed
	// heard is the number of the last change passed on from each lane.
	heard   map[int64]int64
	heardAt time.Time
	wake    chan struct{}
	// heardUntil is when the last read that worked began.
	heardUntil atomic.Pointer[time.Time]

	mu sync.Mutex
	// next is the read that has not begun yet, if anyone waits for one.
	next *poll
}

type poll struct {
	done chan struct{}
	err  error
}

func startAtHeads(ctx context.Context, f *feed) (*follower, error) {
	heads, err := f.heads(ctx)
	return &follower{feed: f, heard: heads, heardAt: time.Now(), wake: make(chan struct{}, 1)}, err
}

// CatchUp is nil unless other processes may write to the database. Concurrent callers share one read.
func (s *Store) CatchUp() change.CatchUp {
	if s.follower == nil {
		return nil
	}
	return s.follower.catchUp
}

// ReadFeedNow brings the next poll forward, and does not wait for it.
func (s *Store) ReadFeedNow() {
	if s.follower != nil {
		wake.Up(s.follower.wake)
	}
}

func (f *follower) catchUp() error {
	f.mu.Lock()
	if f.next == nil {
		f.next = &poll{done: make(chan struct{})}
		wake.Up(f.wake)
	}
	awaited := f.next
	f.mu.Unlock()
	select {
	case <-awaited.done:
		return awaited.err
	case <-time.After(catchUpWithin):
		return errBehind
	}
}

func (f *follower) run(ctx context.Context) {
	var warning rarely.Gate
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.wake:
		case <-time.After(pollEvery):
		}
		f.mu.Lock()
		awaited := f.next
		f.next = nil
		f.mu.Unlock()

		began := time.Now()
		err := f.feed.engine.explain(f.read(ctx))
		if err == nil {
			f.heardUntil.Store(&began)
		}
		if err != nil && ctx.Err() == nil && warning.Open(time.Now(), time.Minute) {
			f.feed.log.Warn("cannot read other nodes' changes; cached records may be out of date", "error", err)
		}
		if awaited != nil {
			awaited.err = err
			close(awaited.done)
		}
	}
}

func (f *follower) read(ctx context.Context) error {
	// Without its monotonic part, the clock also counts the time for which the machine was suspended.
	began := time.Now().Round(0)
	heads, err := f.feed.heads(ctx)
	if err != nil {
		return err
	}
	// After so long, a whole lane may have come and gone.
	lost := began.Sub(f.heardAt) > change.Retention/2
	for lane, head := range heads {
		// A lane goes back when the database does, as after a failover to a replica that lagged.
		lost = lost || head < f.heard[lane]
		for lane != f.feed.laneID && f.heard[lane] < head && !lost {
			changes, err := f.feed.changes(ctx, lane, f.heard[lane])
			if err != nil {
				return err
			}
			if lost = len(changes) == 0 || changes[0].Number != f.heard[lane]+1; !lost {
				last := &changes[len(changes)-1]
				f.feed.clock.Observe(last.Clock)
				f.feed.tell(func(s change.Subscriber) { s.Changed(changes) })
				f.heard[lane] = last.Number
			}
		}
	}
	if lost {
		if err := f.feed.tellLost(ctx); err != nil {
			return err
		}
		f.heard = heads
	}
	f.heardAt = began
	// The next write would do this too, but there may be none for hours.
	_, err = f.feed.resolveDoubt()
	return err
}

// tellLost holds no lock, since a subscriber may read the store while this process goes on writing.
func (f *feed) tellLost(ctx context.Context) (err error) {
	f.log.Warn("this node has lost its place in the change feed; dropping its caches")
	f.mu.Lock()
	subscribers := slices.Clone(f.subscribers)
	f.mu.Unlock()
	for _, s := range subscribers {
		err = errors.Join(err, s.Lost(ctx))
	}
	return err
}

// changes returns the next changes of a lane after a position, in order. If the first is not the one numbered
// after + 1, those between have been trimmed.
func (f *feed) changes(ctx context.Context, lane, after int64) ([]change.Change, error) {
	return f.changesFrom(ctx, f.engine.feedReads(), lane, after)
}

func (f *feed) changesFrom(ctx context.Context, q querier, lane, after int64) (changes []change.Change, err error) {
	var rows []changeRow
	err = f.engine.each(ctx, q, changeRows.selectAll()+" WHERE lane = ? AND last_number > ? ORDER BY last_number LIMIT 64",
		[]any{lane, after}, changeRows.collect(&rows))
	if err == nil {
		err = f.engine.awaitWholeCommits(ctx)
	}
	for _, row := range rows {
		row.stamp()
		changes = append(changes, row.changes...)
	}
	return slices.DeleteFunc(changes, func(c change.Change) bool { return c.Number <= after }), err
}

// heads returns the number of each lane's last change.
func (f *feed) heads(ctx context.Context) (map[int64]int64, error) {
	heads := map[int64]int64{}
	err := f.engine.each(ctx, f.engine.feedReads(), "SELECT id, head FROM lanes", nil, func(rows *sql.Rows) error {
		var id, head int64
		err := rows.Scan(&id, &head)
		heads[id] = head
		return err
	})
	if err != nil {
		return nil, err
	}
	return heads, f.engine.awaitWholeCommits(ctx)
}
