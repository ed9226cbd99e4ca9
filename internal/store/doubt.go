package store

import (
	"context"
	"time"
)

// settledCommits returns a lane's count of commits, once no commit that was sent earlier can change it any more.
func (e *engine) settledCommits(l lane) (commits int64, err error) {
	if e.shards != nil {
		// Should this fail, the lane's row stays locked or the commit stays listed, and the steps below say so.
		_ = e.shards.finishAbandoned(context.Background())
	}
	err = e.untilUncontended(context.Background(), func() error {
		tx, end, err := e.begin()
		if err != nil {
			return err
		}
		defer end()
		if l.writtenAt = time.Now(); e.shared {
			// Touching the row waits for the commit, should it still be running, even if it is the row's first.
			laneRows.insert(tx, []*lane{&l}, laneRows.overwriting(e.dialect, []string{"written_at"}))
		}
		stored, _ := laneRows.in(tx).get(key1(l.id))
		if commits = stored.commits; tx.err != nil || !e.shared {
			return tx.err
		}
		// Only a commit waits for a synchronous replica to hold what was read, and makes another Galera member refuse
		// the doubtful one.
		return tx.sql.Commit()
	})
	if err != nil {
		return 0, err
	}
	return commits, e.awaitWholeCommits(context.Background())
}
