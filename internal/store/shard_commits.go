package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/pause"
)

// Spider lists a commit in mysql.spider_xa before it prepares any shard, marks it before it commits on any, and removes
// it once all have committed or it has given up.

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

func scanXID(rows *sql.Rows, more ...any) (x xid, err error) {
	var globalSize, qualifierSize int
	var data string
	if err := rows.Scan(append([]any{&x.format, &globalSize, &qualifierSize, &data}, more...)...); err != nil {
		return x, err
	}
	x.global, x.qualifier = data[:globalSize], data[globalSize:globalSize+qualifierSize]
	return x, nil
}

// unfinished says of each listed commit whether Spider has decided for it.
func (s *shards) unfinished(ctx context.Context) (map[xid]bool, error) {
	commits := map[xid]bool{}
	const query = "SELECT format_id, gtrid_length, bqual_length, data, status = 'COMMIT' FROM mysql.spider_xa"
	return commits, eachRow(ctx, s.db, query, nil, func(rows *sql.Rows) error {
		var decided bool
		x, err := scanXID(rows, &decided)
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
