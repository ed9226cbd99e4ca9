package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/region"
)

const changesPerRow = 256

var errInDoubt = fault.Outage("outcome_unknown",
	"the database stopped answering during the commit, so the write may or may not be stored; "+
		"repeating it with the same Idempotency-Key is safe", nil)

// lane is one run of one process. head is the number of its last change.
type lane struct {
	id, head, commits, clock int64
	writtenAt                time.Time
}

// changeRow packs consecutive changes of a commit, which costs far less than a row for each.
type changeRow struct {
	lane, lastNumber, lastClock, region int64
	changes                             []change.Change
}

var laneRows = newTable("lanes", "id", "head commits clock written_at",
	func(l *lane) one[int64] { return key1(l.id) },
	func(l *lane, f []any) []any {
		return append(f, &l.id, &l.head, &l.commits, &l.clock, (*micros)(&l.writtenAt))
	})

var changeRows = newTable("changes", "lane last_number", "last_clock region body",
	func(r *changeRow) two[int64, int64] { return key2(r.lane, r.lastNumber) },
	func(r *changeRow, f []any) []any {
		return append(f, &r.lane, &r.lastNumber, &r.lastClock, &r.region, asJSON(&r.changes))
	})

// stamp gives the changes the numbers and clock readings that count back from the row's.
func (r *changeRow) stamp() {
	for i := range r.changes {
		back := int64(len(r.changes) - 1 - i)
		r.changes[i].Stamp = change.Stamp{Lane: r.lane, Number: r.lastNumber - back, Clock: r.lastClock - back, Region: int(r.region)}
	}
}

// feed writes this process's lane, and tells the subscribers of every commit.
type feed struct {
	engine *engine
	log    *slog.Logger
	clock  change.Clock
	laneID int64
	// pickEvents is nil until FillOutbox.
	pickEvents atomic.Pointer[eventPicker]

	// doubt is a commit that failed in a way that leaves its outcome open. While there is one, lane belongs to
	// whoever holds resolving, and otherwise to the writer.
	resolving sync.Mutex
	doubt     atomic.Pointer[commit]
	lane      lane

	mu          sync.Mutex
	subscribers []change.Subscriber
}

type commit struct {
	lane    lane
	changes []change.Change
}

func newLaneID() int64 { return 1 + rand.Int64N(1<<53-1) }

func openFeed(ctx context.Context, e *engine, log *slog.Logger) (*feed, error) {
	f := &feed{engine: e, log: log, laneID: newLaneID()}
	f.lane.id = f.laneID
	lanes, err := selectRows(ctx, e, laneRows, "")
	for _, l := range lanes {
		f.clock.Observe(l.clock)
	}
	return f, err
}

func (f *feed) subscribe(subscriber change.Subscriber) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.subscribers = append(f.subscribers, subscriber)
}

func (f *feed) tell(news func(change.Subscriber)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, subscriber := range f.subscribers {
		news(subscriber)
	}
}

// commit adds the transaction's changes to the lane, commits, and tells the subscribers.
func (f *feed) commit(tx *Tx) error {
	c := &commit{lane: f.lane, changes: tx.changes}
	c.lane.commits++
	c.lane.writtenAt = time.Now()
	var rows []*changeRow
	here := region.First
	if tx.regional != nil {
		here = max(here, tx.RegionState().Region)
	}
	for part := range slices.Chunk(tx.changes, changesPerRow) {
		c.lane.head += int64(len(part))
		c.lane.clock = f.clock.Reserve(c.lane.writtenAt, len(part)) + int64(len(part)) - 1
		row := &changeRow{lane: f.laneID, lastNumber: c.lane.head, lastClock: c.lane.clock, region: int64(here), changes: part}
		row.stamp()
		rows = append(rows, row)
	}
	changeRows.insert(tx, rows, "")
	fillAuditLog(tx, rows)
	f.fillOutbox(tx, rows)
	laneRows.insert(tx, []*lane{&c.lane}, laneRows.overwriting(f.engine.dialect, laneRows.valueColumns()))
	if tx.err != nil {
		return tx.err
	}

	err := tx.sql.Commit()
	if err == nil {
		f.committed(c)
		return nil
	}
	f.resolving.Lock()
	defer f.resolving.Unlock()
	f.doubt.Store(c)
	switch happened, unknown := f.verify(c); {
	case unknown != nil && f.engine.classify(err) != outOfSpace:
		return fmt.Errorf("%w: %w", errInDoubt, errors.Join(err, unknown))
	case happened:
		return nil
	}
	return err
}

func (f *feed) committed(c *commit) {
	f.lane = c.lane
	if len(c.changes) > 0 {
		f.tell(func(s change.Subscriber) { s.Changed(c.changes) })
	}
}

// resolveDoubt settles the doubtful commit, if there is one. Until then nothing else may be written, or the lane's
// numbers could repeat.
func (f *feed) resolveDoubt() (happened bool, err error) {
	if f.doubt.Load() == nil {
		return false, nil
	}
	f.resolving.Lock()
	defer f.resolving.Unlock()
	if c := f.doubt.Load(); c != nil {
		return f.verify(c)
	}
	return false, nil
}

// verify finds out from the lane's count of commits whether the doubtful one happened.
func (f *feed) verify(c *commit) (happened bool, err error) {
	commits, err := f.engine.settledCommits(f.lane)
	if err != nil {
		return false, err
	}
	if happened = commits == c.lane.commits; happened {
		f.committed(c)
	}
	f.doubt.Store(nil)
	return happened, nil
}
