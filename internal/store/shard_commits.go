package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/rarely"
)

// Spider lists a commit in mysql.spider_xa before it prepares any shard, marks it before it commits on any, and removes
// it once all have committed. It never returns to one that failed midway, so that is done here.

const finishEvery = time.Second

var errHalfCommitted = fault.Outage("store_unavailable", "the database does not answer", errors.New("a commit is waiting for a shard to come back"))

// xid names a commit on every shard.
type xid struct {
	format            int
	global, qualifier string
}

func (x xid) String() string { return fmt.Sprintf("X'%x', X'%x', %d", x.global, x.qualifier, x.format) }

// thread is the Spider node's connection that made the commit. The last 16 digits are a statement's number.
func (x xid) thread() (int64, error) {
	return strconv.ParseInt(x.global[:max(0, len(x.global)-16)], 16, 64)
}

// unfinished says of each listed commit whether Spider has decided for it.
func (s *shards) unfinished(ctx context.Context) (map[xid]bool, error) {
	commits := map[xid]bool{}
	const query = "SELECT format_id, LEFT(data, gtrid_length), MID(data, gtrid_length + 1, bqual_length), status = 'COMMIT' FROM mysql.spider_xa"
	return commits, eachRow(ctx, s.db, query, nil, func(rows *sql.Rows) error {
		var x xid
		var decided bool
		err := rows.Scan(&x.format, &x.global, &x.qualifier, &decided)
		commits[x] = decided
		return err
	})
}

// awaitWholeCommits returns once every commit of which an earlier read may have shown a part is on all its shards.
// Otherwise a cache could hear of an edit, and then load the old row for good.
func (e *engine) awaitWholeCommits(ctx context.Context) error {
	if e.shards == nil {
		return nil
	}
	ctx, cancel := e.brief(ctx)
	defer cancel()
	awaited, err := e.shards.unfinished(ctx)
	maps.DeleteFunc(awaited, func(_ xid, decided bool) bool { return !decided })
	for wait := time.Millisecond / 2; err == nil && len(awaited) > 0; wait = min(2*wait, 50*time.Millisecond) {
		if e.shards.halfCommitted.Load() || !pause.For(ctx, wait) {
			return errHalfCommitted
		}
		var left map[xid]bool
		left, err = e.shards.unfinished(ctx)
		maps.DeleteFunc(awaited, func(x xid, _ bool) bool { return !left[x] })
	}
	return err
}

func (s *shards) keepFinishing(ctx context.Context) {
	var warning rarely.Gate
	for pause.For(ctx, finishEvery) {
		if err := s.finishAbandoned(ctx); err != nil && ctx.Err() == nil && warning.Open(time.Now(), time.Minute) {
			s.log.Warn("cannot finish an interrupted commit on the shards", "error", err)
		}
	}
}

// abandoned returns the commits that are still listed after their statement has ended. Nothing will change them. That
// statement has ended if its connection is gone or idle, or runs one that began after the commit was first seen.
func (s *shards) abandoned(ctx context.Context) (map[xid]bool, error) {
	before, err := s.unfinished(ctx)
	if err != nil || len(before) == 0 {
		return nil, err
	}
	// Statements are numbered in the order of their start.
	var now int64
	running := map[int64]int64{}
	const query = "SELECT id, query_id, id = CONNECTION_ID() FROM information_schema.processlist WHERE command <> 'Sleep'"
	err = eachRow(ctx, s.db, query, nil, func(rows *sql.Rows) error {
		var thread, statement int64
		var own bool
		err := rows.Scan(&thread, &statement, &own)
		if running[thread] = statement; own {
			now = statement
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	seenBy := map[xid]int64{}
	for x := range before {
		// The numbers begin again when the Spider node does.
		seenBy[x] = min(cmp.Or(s.seenBy[x], now), now)
	}
	s.seenBy = seenBy
	after, err := s.unfinished(ctx)
	maps.DeleteFunc(after, func(x xid, _ bool) bool {
		thread, foreign := x.thread()
		statement, busy := running[thread]
		return seenBy[x] == 0 || foreign != nil || busy && statement < seenBy[x]
	})
	return after, err
}

// finishAbandoned commits what Spider had decided for, and rolls back the rest. Several nodes may do so at once.
func (s *shards) finishAbandoned(ctx context.Context) error {
	s.finishing.Lock()
	defer s.finishing.Unlock()
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	commits, err := s.abandoned(ctx)
	if err != nil {
		return err
	}
	half := false
	for x, decided := range commits {
		if failure := s.finish(ctx, x, decided); failure != nil {
			half, err = half || decided, failure
		}
	}
	s.halfCommitted.Store(half)
	return err
}

func (s *shards) finish(ctx context.Context, x xid, decided bool) (err error) {
	verdict := "XA ROLLBACK "
	if decided {
		verdict = "XA COMMIT "
	}
	for i, server := range s.servers {
		// A shard refuses alike when it has finished, and when a dead connection still holds its part. Only in the first
		// case is the name free.
		_, _ = s.db.ExecContext(ctx, onShard(server, verdict+x.String(), ""))
		if _, held := s.db.ExecContext(ctx, onShard(server, fmt.Sprintf("XA START %s; XA END %[1]s; XA ROLLBACK %[1]s", x), "")); held != nil {
			err = errors.Join(err, fmt.Errorf("shard %d has not finished the commit %s: %w", i+1, x, held))
		}
	}
	if err != nil {
		return err
	}
	for _, table := range []string{"mysql.spider_xa_member", "mysql.spider_xa"} {
		if _, err := s.db.ExecContext(ctx, "DELETE FROM "+table+" WHERE LEFT(data, ?) = ?", len(x.global+x.qualifier), x.global+x.qualifier); err != nil {
			return err
		}
	}
	s.log.Info("finished an interrupted commit on the shards", "committed", decided)
	return nil
}
