package store

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/pause"
)

// Galera shares no locks between its members. It only refuses a commit that changes a row which another member has
// changed meanwhile. So the rows of galera_turns stand in for locks: 1 for writes, and 2 for migrations.
const (
	galeraTable = "CREATE TABLE IF NOT EXISTS galera_turns (id BIGINT PRIMARY KEY, holder BIGINT NOT NULL, beats BIGINT NOT NULL) ENGINE=InnoDB"
	// takeGaleraTurn starts each transaction, so that of two that overlap, one waits or is refused.
	takeGaleraTurn = "INSERT INTO galera_turns VALUES (1, 0, 0) ON DUPLICATE KEY UPDATE beats = beats + 1"
	// A read waits for all that any member has committed, and a node that hangs in its turn soon loses it. Only
	// MariaDB reads the comment.
	galeraSession = "SET wsrep_sync_wait = 1 /*M! , idle_transaction_timeout = 10 */"

	beatEvery = 250 * time.Millisecond
	// Looks are counted, and not seconds, since a change to a large table holds up both the beats and the looks.
	looksAtADeadHolder = 60
)

// joinGalera prepares the database, and keeps other processes from migrating until unlock is called.
func (e *engine) joinGalera(ctx context.Context) (unlock func(), err error) {
	// So connections return to the first member after it was away.
	e.reads.SetConnMaxLifetime(maxIdleTime)
	e.writes.SetConnMaxLifetime(maxIdleTime)
	// Taking a turn also settles any commit that a killed process has left running on another member.
	queries := []string{takeGaleraTurn, "INSERT IGNORE INTO galera_turns VALUES (2, 0, 0)"}
	// Even a CREATE that does nothing would hold up the whole cluster.
	if _, err := e.numbers(ctx, "SELECT id FROM galera_turns"); err != nil {
		queries = slices.Insert(queries, 0, galeraTable)
	}
	for _, query := range queries {
		if _, err := e.change(ctx, query); err != nil {
			return nil, err
		}
	}
	holder := 1 + rand.Int64N(1<<62)
	if err := e.awaitMigrationTurn(ctx, holder); err != nil {
		return nil, err
	}
	beating, stop := context.WithCancel(ctx)
	var beater sync.WaitGroup
	beater.Go(func() {
		for pause.For(beating, beatEvery) {
			_, _ = e.change(ctx, "UPDATE galera_turns SET beats = beats + 1 WHERE id = 2 AND holder = ?", holder)
		}
	})
	return func() {
		stop()
		beater.Wait()
		// Should this fail, the others take over once they miss the beats.
		_, _ = e.change(ctx, "UPDATE galera_turns SET holder = 0 WHERE id = 2 AND holder = ?", holder)
	}, nil
}

func (e *engine) awaitMigrationTurn(ctx context.Context, holder int64) error {
	for last, unchanged := int64(-1), 0; ; {
		var other, beats int64
		err := e.untilUncontended(ctx, func() error {
			return e.writes.QueryRowContext(ctx, "SELECT holder, beats FROM galera_turns WHERE id = 2").Scan(&other, &beats)
		})
		if err != nil {
			return err
		}
		if unchanged++; beats != last {
			last, unchanged = beats, 0
		}
		if other == 0 || unchanged >= looksAtADeadHolder {
			taken, err := e.change(ctx, "UPDATE galera_turns SET holder = ?, beats = beats + 1 WHERE id = 2 AND beats = ?", holder, beats)
			if taken || err != nil {
				return err
			}
		}
		if !pause.For(ctx, beatEvery) {
			return ctx.Err()
		}
	}
}

// change commits one statement, and reports whether it changed a row.
func (e *engine) change(ctx context.Context, query string, args ...any) (changed bool, err error) {
	err = e.untilUncontended(ctx, func() error {
		result, err := e.writes.ExecContext(ctx, query, args...)
		if err != nil {
			return err
		}
		rows, err := result.RowsAffected()
		changed = rows > 0
		return err
	})
	return changed, err
}
