// Package upgrade keeps a copy of a data folder before a newer release migrates it, and puts that copy back.
package upgrade

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/warehouse"
)

type Options struct {
	// Copy is how long the copy stays: a period, 0 for ever, or config.NoUpgradeCopy.
	Copy time.Duration
	// RecordsOnServer says that an SQLite file in the folder is not in use.
	RecordsOnServer bool
	Log             *slog.Logger

	skipClicks bool
}

// Admit refuses a folder that this release must not open, and changes no byte in it. It comes before the folder is
// taken. If it reports the folder as current, Prepare has nothing to do.
func Admit(ctx context.Context, path string, o Options) (current bool, err error) {
	err = datadir.Look(path, func(dir *datadir.Dir) error {
		found, err := admit(ctx, dir, o)
		// Only the folder's holder may mend a torn file, whose format is unknown until then.
		if warehouse.IsTorn(err) {
			return nil
		}
		current = !found.behind(currentFormats())
		return err
	})
	return current, err
}

func admit(ctx context.Context, dir *datadir.Dir, o Options) (formats, error) {
	if datadir.Exists(rollbackPath(dir)) {
		return formats{}, fmt.Errorf("a rollback of the data folder %s was interrupted; run jaunt rollback again to finish it", dir.Path())
	}
	return readFormats(ctx, dir, o)
}

// Prepare keeps a copy of a folder that opening will migrate.
func Prepare(ctx context.Context, dir *datadir.Dir, o Options) error {
	found, err := admit(ctx, dir, o)
	if warehouse.IsTorn(err) {
		if err = warehouse.Mend(ctx, dir.Warehouse(), o.Log); err == nil {
			found, err = admit(ctx, dir, o)
		}
	}
	current := currentFormats()
	if err != nil || !found.behind(current) {
		return err
	}
	// A first start that was interrupted leaves an older format too, with nothing in it.
	if installation, err := dir.Installation(); err != nil || installation == "" && found.Clicks == 0 {
		return err
	}
	if o.Copy == config.NoUpgradeCopy {
		o.Log.Warn("upgrading the data folder without a copy, so it cannot be rolled back", "from", found, "to", current)
		return nil
	}
	kept, err := readManifest(dir)
	switch {
	case errors.Is(err, errNoCopy):
	case err != nil:
		return err
	// A folder that is still as it was copied is whole, and the older release may have served it since.
	case kept.FinishedAt.IsZero() && kept.From == found:
		if err := removeCopy(dir); err != nil {
			return err
		}
	// Any release that had served the folder since would have finished the manifest.
	case kept.FinishedAt.IsZero() && kept.From.behind(found):
		o.Log.Info("going on with an interrupted upgrade, whose copy stays", "copy", dir.BeforeUpgrade())
		kept.To = current
		return kept.save(dir.BeforeUpgrade())
	}
	o.Log.Info("copying the data folder before it is upgraded", "from", found, "to", current)
	if err := takeCopy(ctx, dir, found); err != nil {
		return err
	}
	o.Log.Info("upgrading the data folder; jaunt rollback goes back to its copy", "copy", dir.BeforeUpgrade())
	return nil
}

// Expire is for a server that has opened all of its folder. It notes that the upgrade is finished, and removes the copy
// when its time is up, since erasures do not reach it.
func Expire(ctx context.Context, dir *datadir.Dir, o Options) {
	for {
		left, err := expire(dir, o)
		if errors.Is(err, errNoCopy) {
			return
		} else if err != nil {
			o.Log.Warn("cannot look after the copy from before the upgrade", "copy", dir.BeforeUpgrade(), "error", err)
			left = time.Hour
		}
		// A timer stands still while the machine sleeps.
		if !pause.For(ctx, min(left, time.Hour)) {
			return
		}
	}
}

func expire(dir *datadir.Dir, o Options) (left time.Duration, err error) {
	if err := os.RemoveAll(draftPath(dir)); err != nil {
		return 0, err
	}
	kept, err := readManifest(dir)
	if err != nil {
		return 0, err
	}
	if kept.FinishedAt.IsZero() {
		kept.FinishedAt = time.Now().UTC()
		if err := kept.save(dir.BeforeUpgrade()); err != nil {
			return 0, err
		}
	}
	if o.Copy == 0 {
		return time.Hour, nil
	}
	if left = time.Until(kept.FinishedAt.Add(o.Copy)); left > 0 && o.Copy != config.NoUpgradeCopy {
		return left, nil
	}
	if err = removeCopy(dir); err == nil {
		o.Log.Info("removed the copy from before the upgrade, as upgrade-copy asks", "copied_at", kept.CopiedAt)
	}
	return 0, err
}
