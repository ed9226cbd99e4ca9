package recovery

import (
	"context"
	"errors"
	"fmt"

	"github.com/jaunt/jaunt/internal/backup"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/store"
)

// Skip takes the safety step of a restore on the database that a URL names, or else on that of the folder.
func (Tools) Skip(ctx context.Context, database, folder string, skip sequence.Skip) (done backup.Restored, err error) {
	if database != "" {
		return skipInPlace(ctx, store.Options{URL: database}, skip)
	}
	dir, err := openUsed(folder)
	if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, dir.Close()) }()
	if !datadir.Exists(dir.Records()) {
		return done, fmt.Errorf("the folder %s holds no records; name their database with --database", folder)
	}
	return skipInPlace(ctx, store.Options{Path: dir.Records()}, skip)
}

// skipInPlace migrates nothing, since the copy may be the way back to an earlier release.
func skipInPlace(ctx context.Context, o store.Options, skip sequence.Skip) (done backup.Restored, err error) {
	// Opening it says best what is wrong with a database that cannot be asked.
	if current, unread := store.IsCurrent(ctx, o); current || unread != nil {
		return skipMigrated(ctx, o, skip)
	}
	if !skip.By.Given {
		return done, errors.New("the database is an earlier release's, which kept no record of daily use; " +
			"give --skip, with ten times the most IDs that any sequence may have given since the backup")
	}
	done.Unmigrated = true
	done.Skipped, err = store.SkipUnmigrated(ctx, o, skip.By.Value)
	return done, err
}

func skipMigrated(ctx context.Context, o store.Options, skip sequence.Skip) (done backup.Restored, err error) {
	records, err := store.Open(ctx, o)
	if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, records.Close()) }()
	if _, founded, err := records.Secrets(ctx); err != nil {
		return done, err
	} else if !founded {
		return done, store.ErrNoInstallation
	}
	state, err := records.RegionState(ctx)
	if err != nil {
		return done, err
	}
	roster, err := records.Roster(ctx)
	if err != nil {
		return done, err
	}
	for _, id := range roster.Others(state.Region) {
		done.OtherRegions = append(done.OtherRegions, int(id))
	}
	done.Skipped, err = skip.Apply(ctx, records)
	return done, err
}

// openUsed is datadir.Open that makes no folder.
func openUsed(folder string) (*datadir.Dir, error) {
	if err := datadir.Require(folder); err != nil {
		return nil, err
	}
	return datadir.Open(folder)
}
