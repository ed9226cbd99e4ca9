package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/rarely"
)

// Spider never returns to a commit that failed midway, so every node looks for those.
const finishEvery = time.Second

func (s *shards) keepFinishing(ctx context.Context) {
	var warning rarely.Gate
	for pause.For(ctx, finishEvery) {
		if err := s.finishAbandoned(ctx); err != nil && ctx.Err() == nil && warning.Open(time.Now(), time.Minute) {
			s.log.Warn("cannot finish interrupted commits on every shard", "error", err)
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
	for i, server := range s.servers {
		if failure := s.rollBackUnlisted(ctx, server); failure != nil {
			err = cmp.Or(err, fmt.Errorf("shard %d: %w", i+1, failure))
		}
	}
	return err
}

func (s *shards) finish(ctx context.Context, x xid, decided bool) (err error) {
	verdict := "XA ROLLBACK "
	if decided {
		verdict = "XA COMMIT "
	}
	for i, server := range s.servers {
		// A shard refuses alike when it has finished, and when a dead connection still holds its part.
		_, refusal := s.db.ExecContext(ctx, onShard(server, verdict+x.String(), ""))
		if prepared, failure := s.prepared(ctx, server); failure != nil || slices.Contains(prepared, x) {
			err = errors.Join(err, fmt.Errorf("shard %d has not finished the commit %s: %w", i+1, x, cmp.Or(failure, refusal)))
		}
	}
	if err != nil {
		return err
	}
	// The commit may be of another database, and have parts on shards that are not these.
	name := x.global + x.qualifier
	_, err = s.db.ExecContext(ctx,
		"DELETE FROM mysql.spider_xa_member WHERE LEFT(data, ?) = ? AND (host, port) IN (SELECT host, port FROM shards)", len(name), name)
	if err != nil {
		return err
	}
	result, err := s.db.ExecContext(ctx,
		"DELETE FROM mysql.spider_xa WHERE LEFT(data, ?) = ? AND data NOT IN (SELECT data FROM mysql.spider_xa_member)", len(name), name)
	if err != nil {
		return err
	}
	if ended, _ := result.RowsAffected(); ended > 0 {
		s.log.Info("finished an interrupted commit on the shards", "committed", decided)
	}
	return nil
}

// rollBackUnlisted frees the rows of commits that Spider gave up while it could not reach the shard.
func (s *shards) rollBackUnlisted(ctx context.Context, server string) error {
	prepared, err := s.prepared(ctx, server)
	if err != nil || len(prepared) == 0 {
		return err
	}
	listed, err := s.unfinished(ctx)
	if err != nil {
		return err
	}
	for _, x := range prepared {
		_, known := listed[x]
		if _, foreign := x.thread(); !known && foreign == nil {
			// Most have simply ended since. Any other is tried again.
			_, _ = s.db.ExecContext(ctx, onShard(server, "XA ROLLBACK "+x.String(), ""))
		}
	}
	return nil
}

func (s *shards) prepared(ctx context.Context, server string) (commits []xid, err error) {
	err = s.ask(ctx, server, "XA RECOVER", "a INT, b INT, c INT, d VARBINARY(128)", func(rows *sql.Rows) error {
		x, err := scanXID(rows)
		commits = append(commits, x)
		return err
	})
	return commits, err
}
