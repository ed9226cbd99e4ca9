package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/observe"
	"github.com/jaunt/jaunt/internal/pause"
)

// engine is an open database.
type engine struct {
	*dialect
	writes, reads *sql.DB
	// primary is nil unless the engine is shared.
	primary *primary
	galera  bool
	// shards is nil unless the server is a Spider node.
	shards *shards
	// bulkSettings and usualSettings are statements for the start and the end of a bulk load, if the engine has any.
	bulkSettings, usualSettings []string
}

// querier is a pool or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func (e *engine) close() error {
	if e.primary != nil {
		// A connection that cannot say goodbye loses nothing.
		_, _ = e.reads.Close(), e.writes.Close()
		if e.shards != nil {
			_ = e.shards.db.Close()
		}
		e.primary.stopWatching()
		return nil
	}
	// In SQLite the last connection to close folds the log into the file, which only the writer may do.
	return errors.Join(e.reads.Close(), e.writes.Close())
}

// each calls visit for every row of a quick query.
func (e *engine) each(ctx context.Context, q querier, query string, args []any, visit func(*sql.Rows) error) error {
	defer observe.Read(ctx, query).End()
	ctx, cancel := e.brief(ctx)
	defer cancel()
	return eachRow(ctx, q, e.bind(query), args, visit)
}

// eachSlow is for a query that may take long, and so must end with ctx.
func (e *engine) eachSlow(ctx context.Context, q querier, query string, args []any, visit func(*sql.Rows) error) error {
	defer observe.Read(ctx, query).End()
	return eachRow(ctx, q, e.bind(query), args, visit)
}

func eachRow(ctx context.Context, q querier, query string, args []any, visit func(*sql.Rows) error) error {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// read is each outside a transaction, with errors fit for a service.
func (e *engine) read(ctx context.Context, query string, args []any, visit func(*sql.Rows) error) error {
	return e.explain(e.each(ctx, e.reads, query, args, visit))
}

// numbers returns the one column of a quick query.
func (e *engine) numbers(ctx context.Context, query string, args ...any) (found []int64, err error) {
	err = e.read(ctx, query, args, func(rows *sql.Rows) error {
		found = append(found, 0)
		return rows.Scan(&found[len(found)-1])
	})
	return found, err
}

var errOvertaken = errors.New("a row is there that this transaction took to be absent")

func (e *engine) classify(err error) trouble {
	if errors.Is(err, errOvertaken) {
		return contended
	}
	return e.dialect.classify(err)
}

// explain turns an engine's error into one that says whether the caller should try again.
func (e *engine) explain(err error) error {
	if err == nil {
		return nil
	}
	if _, explained := errors.AsType[*fault.Error](err); explained {
		return err
	}
	switch kind := e.classify(err); {
	case kind == outOfSpace:
		return fault.Outage("disk_full", "the server's disk is full or cannot be written, so nothing was stored", err)
	case kind == contended:
		return fault.Outage("store_busy", "other writes kept getting in the way, so nothing was stored", err)
	case kind == unreachable, errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return unavailable(err)
	}
	return fmt.Errorf("store: %w", err)
}

// untilUncontended tries a step again for as long as a group of writes would.
func (e *engine) untilUncontended(ctx context.Context, step func() error) error {
	for began := time.Now(); ; {
		err := step()
		if err == nil || e.classify(err) != contended || time.Since(began) > contendFor || !pause.For(ctx, rand.N(10*time.Millisecond)) {
			return err
		}
	}
}
