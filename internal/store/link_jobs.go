package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/link"
)

var jobRows = newTable("link_jobs", "id", "space_id created_at updated_at state task progress",
	func(j *link.Job) one[int64] { return key1(j.ID) },
	func(j *link.Job, f []any) []any {
		return append(f, &j.ID, &j.SpaceID, (*micros)(&j.CreatedAt), (*micros)(&j.UpdatedAt), (*string)(&j.State),
			asJSON(&j.Task), asJSON(&j.Progress))
	})

func (s *Store) WriteJobs(ctx context.Context, prepare func(link.Prefetch), apply func(link.JobTx) error) error {
	return s.write(ctx, func(tx *Tx) {
		if prepare != nil {
			prepare(tx)
		}
	}, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) Job(id int64) (link.Job, bool) { return jobRows.in(tx).get(key1(id)) }
func (tx *Tx) PutJob(j link.Job)             { jobRows.in(tx).put(j) }

func (s *Store) Job(ctx context.Context, id int64) (link.Job, bool, error) {
	return readRow(ctx, s.engine, jobRows, key1(id))
}

func (s *Store) Jobs(ctx context.Context, spaceID, below int64, limit int) ([]link.Job, error) {
	return selectRows(ctx, s.engine, jobRows, "WHERE space_id = ? AND id < ? ORDER BY id DESC LIMIT ?", spaceID, below, limit)
}

func (s *Store) UnfinishedJobs(ctx context.Context, spaceID int64) ([]int64, error) {
	return s.numbers(ctx, "SELECT id FROM link_jobs WHERE state IN (?, ?) AND space_id = ?",
		string(link.JobRunning), string(link.JobPaused), spaceID)
}

func (s *Store) RunningJobs(ctx context.Context) ([]int64, error) {
	return s.numbers(ctx, "SELECT MIN(id) FROM link_jobs WHERE state = ? GROUP BY space_id", string(link.JobRunning))
}
