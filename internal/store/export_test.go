package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/link"
)

func (s *Store) Write(ctx context.Context, apply func(*Tx) error) error {
	return s.write(ctx, nil, apply)
}

func (s *Store) Lane() int64 { return s.feed.laneID }

// Waiting is the number of writes that will form the next group.
func (s *Store) Waiting() int { return len(s.writer.queue) }

func (s *Store) Commits() (commits int64) {
	_ = s.Write(context.Background(), func(*Tx) error {
		commits = s.feed.lane.commits
		return nil
	})
	return commits
}

func (s *Store) Exec(query string) error {
	_, err := s.writes.Exec(query)
	return err
}

func (s *Store) Numbers(query string) ([]int64, error) { return s.numbers(context.Background(), query) }

func (s *Store) KeepsHalfAMigration() bool { return s.dialect == mysqlDialect }

// Defer runs a raw statement just before the commit.
func (tx *Tx) Defer(query string) { tx.deferred = append(tx.deferred, func() { tx.exec(query) }) }

// LinkSelection and SQLitePlan let tests check that a list uses its index.
func (s *Store) LinkSelection(spaceID int64, by link.Index) (query string, args []any) {
	q := s.selectByAge(hotLinks, spaceID, by, true)
	return "SELECT l.url" + q.String() + " ORDER BY " + q.order + " DESC, " + q.id + " DESC LIMIT 10", q.args
}

func (s *Store) SQLitePlan(query string, args []any) (plan string, err error) {
	rows, err := s.reads.Query("EXPLAIN QUERY PLAN "+query, args...)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	for rows.Next() {
		var id, parent, unused int
		var step string
		if err := rows.Scan(&id, &parent, &unused, &step); err != nil {
			return "", err
		}
		plan += step + "\n"
	}
	return plan, rows.Err()
}

func (s *Store) WriterSetting(query string) (value string, err error) {
	err = s.writes.QueryRow(query).Scan(&value)
	return value, err
}

func (s *Store) Changes(ctx context.Context, lane, after int64) ([]change.Change, error) {
	return s.feed.changes(ctx, lane, after)
}

func (s *Store) Heads(ctx context.Context) (map[int64]int64, error) { return s.feed.heads(ctx) }

// PauseBulk makes it seem that a bulk load has sent nothing for long.
func (s *Store) PauseBulk() error {
	return s.Write(context.Background(), func(*Tx) error {
		s.writer.lastBulk = s.writer.lastBulk.Add(-2 * bulkPause)
		return nil
	})
}

var ErrInDoubt = errInDoubt
