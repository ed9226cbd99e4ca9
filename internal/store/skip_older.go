package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/jaunt/jaunt/internal/sequence"
)

// SkipUnmigrated moves the sequences of an earlier release's database ahead, and leaves it for that release to open.
func SkipUnmigrated(ctx context.Context, o Options, by int64) (skipped []sequence.Skipped, err error) {
	e, name, err := connect(ctx, &o)
	if err != nil {
		return nil, fmt.Errorf("open the database %s: %w", name, err)
	}
	defer func() { err = errors.Join(err, e.close()) }()
	err = e.read(ctx, "SELECT name, next_id FROM sequences ORDER BY name", nil, func(rows *sql.Rows) error {
		var s sequence.Skipped
		err := rows.Scan(&s.Name, &s.From)
		s.To = min(s.From+by, sequence.MaxID+1)
		skipped = append(skipped, s)
		return err
	})
	if err != nil {
		return nil, err
	}
	_, err = e.writes.ExecContext(ctx, fmt.Sprintf(
		"UPDATE sequences SET returned = '', next_id = CASE WHEN next_id + %[1]d > %[2]d THEN %[2]d ELSE next_id + %[1]d END", by, int64(sequence.MaxID+1)))
	return skipped, err
}
