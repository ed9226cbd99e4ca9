package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/receipt"
)

const (
	trimEvery = 10 * time.Minute
	// Small batches keep other writes from waiting.
	trimBatch = 256
)

// KeepTrimming trims now and then, until ctx ends.
func (s *Store) KeepTrimming(ctx context.Context) {
	for again := true; again; again = pause.For(ctx, trimEvery) {
		if err := s.Trim(ctx, time.Now()); err != nil && ctx.Err() == nil {
			s.log.Warn("cannot trim old changes and receipts", "error", err)
		}
	}
}

// Trim deletes the changes, lanes, sessions, one-time links and receipts that are past their retention.
func (s *Store) Trim(ctx context.Context, now time.Time) error {
	lanes, err := selectRows(ctx, s.engine, laneRows, "")
	if err != nil {
		return err
	}
	for _, l := range lanes {
		if err := s.trimLane(ctx, l, now.Add(-change.Retention)); err != nil {
			return err
		}
	}
	if err := s.trimSignIn(ctx, now); err != nil {
		return err
	}
	return trimRows(ctx, s, receiptRows, "SELECT id FROM receipts WHERE created_at < ? ORDER BY created_at LIMIT ?",
		toMicros(now.Add(-receipt.Retention)), scanTextKey)
}

func scanTextKey(rows *sql.Rows) (key one[string], old bool, err error) {
	err = rows.Scan(&key.a)
	return key, true, err
}

func (s *Store) trimLane(ctx context.Context, l lane, before time.Time) error {
	err := trimRows(ctx, s, changeRows, "SELECT last_number, last_clock FROM changes WHERE lane = ? ORDER BY last_number LIMIT ?",
		l.id,
		func(rows *sql.Rows) (two[int64, int64], bool, error) {
			var number, clock int64
			err := rows.Scan(&number, &clock)
			return key2(l.id, number), clock < toMicros(before), err
		})
	if err != nil || l.id == s.feed.laneID || !l.writtenAt.Before(before) || l.clock >= toMicros(before) {
		return err
	}
	return s.write(ctx, nil, func(tx *Tx) error {
		if current, found := laneRows.in(tx).get(key1(l.id)); found && current.commits == l.commits {
			laneRows.in(tx).remove(key1(l.id))
		}
		return nil
	})
}

// trimRows deletes the old rows among those that a query of one argument and a limit gives, oldest first.
func trimRows[K rowKey[K], R any](ctx context.Context, s *Store, t *table[K, R], query string, arg int64,
	scan func(*sql.Rows) (key K, old bool, err error),
) error {
	for {
		var keys []K
		err := s.read(ctx, query, []any{arg, trimBatch}, func(rows *sql.Rows) error {
			key, old, err := scan(rows)
			if old {
				keys = append(keys, key)
			}
			return err
		})
		if err != nil || len(keys) == 0 {
			return err
		}
		err = s.write(ctx, nil, func(tx *Tx) error {
			for _, key := range keys {
				t.in(tx).remove(key)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}
