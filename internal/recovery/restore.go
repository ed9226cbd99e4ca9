// Package recovery works on the data of a server that is stopped: it takes a snapshot, restores a backup, and makes an
// older copy of the records safe to serve.
package recovery

import (
	"context"
	"errors"
	"fmt"

	"github.com/jaunt/jaunt/internal/backup"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/warehouse"
)

const warehouseBytes = 128 << 20

// Tools is what the commands call.
type Tools struct{}

// Verify refuses a backup that this release could not restore.
func (Tools) Verify(ctx context.Context, place backup.Place, m *backup.Manifest) error {
	if m.RecordsFormat > store.Format() || m.ClicksFormat > warehouse.Format() {
		return fmt.Errorf("the backup %s was made by a newer release of Jaunt, %s; use that one", m.Name, m.Release)
	}
	return place.Verify(ctx, m)
}

// Restore fills a folder that is empty or absent. No server starts on it until all is done.
func (t Tools) Restore(ctx context.Context, place backup.Place, m *backup.Manifest, folder string, skip sequence.Skip) (done backup.Restored, err error) {
	if err := datadir.CheckVacant(folder); err != nil {
		return done, err
	}
	if err := t.Verify(ctx, place, m); err != nil {
		return done, err
	}
	if skip.Earlier, err = place.EarlierFloors(ctx); err != nil {
		return done, err
	}
	dir, err := datadir.BeginRestore(folder)
	if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, dir.Close()) }()
	if err := place.Extract(ctx, m, folder); err != nil {
		return done, err
	}
	if m.ClicksFormat != 0 {
		clicks, err := openClicks(ctx, dir.Warehouse())
		if err != nil {
			return done, err
		} else if err := clicks.Close(); err != nil {
			return done, err
		}
	}
	if m.RecordsFormat != 0 {
		if done, err = skipMigrated(ctx, store.Options{Path: dir.Records()}, skip); err != nil {
			return done, err
		}
		floors := map[string]int64{}
		for _, s := range done.Skipped {
			floors[s.Name] = s.To
		}
		// A place that can only be read must not stand in the way of a restore.
		done.Unnoted = place.NoteRestore(ctx, floors)
	}
	if err := ctx.Err(); err != nil {
		return done, err
	}
	return done, dir.FinishRestore()
}

func openClicks(ctx context.Context, path string) (*warehouse.DuckDB, error) {
	return warehouse.OpenDuckDB(ctx, warehouse.DuckDBOptions{Path: path, MemoryBytes: warehouseBytes})
}
