package backup

import (
	"context"
	"errors"
	"io"
	"time"
)

// Taken is a new backup.
type Taken struct {
	*Manifest
	// Damage is why it could not build on the earlier ones.
	Damage error
}

// Take stores a snapshot's stream, as a full backup if the last full one is as old as fullEvery or any since is damaged.
// It looks for damage first, since a snapshot cannot wait long.
func (p Place) Take(ctx context.Context, snapshot func(context.Context) (io.ReadCloser, error), fullEvery time.Duration) (t Taken, err error) {
	var sound bool
	if sound, t.Damage = p.inspect(ctx, time.Now(), fullEvery); !sound {
		fullEvery = 0
	}
	stream, err := snapshot(ctx)
	if err != nil {
		return t, err
	}
	t.Manifest, err = p.save(ctx, stream, fullEvery)
	return t, errors.Join(err, stream.Close())
}

// inspect reports whether there is a chain to build on. It reads that once a day, and else only compares its sizes.
// Backups are kept for a day at least, so a sound chain is not pruned for a rotten one.
func (p Place) inspect(ctx context.Context, now time.Time, fullEvery time.Duration) (sound bool, damage error) {
	all, err := p.entries(ctx)
	finished := all.finished()
	if err != nil || len(finished) == 0 {
		return false, err
	}
	newest, err := p.manifest(ctx, finished[len(finished)-1].name)
	if err != nil {
		return false, err
	}
	const day = 24 * time.Hour
	doubtful, fullIsDue := !newest.TakenAt.Truncate(day).Equal(now.Truncate(day)), false
	err = p.eachLink(ctx, newest, func(link *Manifest) error {
		doubtful = doubtful || !all.named(link.Name).holds(link.Data)
		fullIsDue = fullIsDue || now.Sub(link.TakenAt) >= fullEvery
		return nil
	})
	if err == nil && doubtful && !fullIsDue {
		err = p.Verify(ctx, newest)
	}
	return err == nil && !fullIsDue, err
}
