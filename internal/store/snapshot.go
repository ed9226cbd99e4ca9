package store

import (
	"cmp"
	"context"
	"database/sql"
)

// inSnapshot runs reads that all see one moment. On Spider each shard has its own, which is enough for the two places
// of a link, since they lie on one shard.
func (e *engine) inSnapshot(ctx context.Context, read func(querier) error) error {
	snapshot, err := e.reads.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead})
	if err != nil {
		return err
	}
	defer func() { _ = snapshot.Rollback() }() // It has written nothing.
	if err := read(snapshot); err != nil {
		// The end of ctx also ends the transaction, whose own error would hide the cause.
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}
