package recovery

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/jaunt/jaunt/internal/backup"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/geo"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/warehouse"
)

type stopped struct {
	*backup.Stage
	dir *datadir.Dir
}

func (s stopped) Close() error { return errors.Join(s.Stage.Close(), s.dir.Close()) }

// Snapshot gives the stream that backup.Place.Take stores. It opens only copies, so the folder's databases stay as they are.
// No server starts on the folder until the stream is closed.
func (Tools) Snapshot(ctx context.Context, folder string) (io.ReadCloser, error) {
	dir, err := openUsed(folder)
	if err != nil {
		return nil, err
	}
	contents := backup.Contents{TakenAt: time.Now().UTC()}
	if contents.Installation, err = dir.Installation(); err == nil && contents.Installation == "" {
		err = datadir.Unused(folder)
	}
	if err == nil {
		contents.Folder, err = dir.Name()
	}
	s := stopped{dir: dir}
	if err == nil {
		s.Stage, err = backup.NewStage(dir)
	}
	if err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	if err := fill(ctx, s, contents); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func fill(ctx context.Context, s stopped, contents backup.Contents) error {
	if err := s.CopyDatabases(ctx); err != nil {
		return err
	}
	if err := errors.Join(s.LinkArchive(ctx), s.CopyFolder(ctx, s.dir.Journal())); err != nil {
		return err
	}
	if datadir.Exists(s.dir.Warehouse()) {
		contents.ClicksFormat = warehouse.Format()
	}
	if datadir.Exists(s.dir.Records()) {
		if err := settle(ctx, s, &contents); err != nil {
			return err
		}
	}
	if contents.RecordsFormat == 0 && contents.ClicksFormat == 0 {
		return backup.ErrNothingHere
	}
	// The journal holds visitors' full addresses.
	if err := os.RemoveAll(s.PathOf(s.dir.Journal())); err != nil {
		return err
	}
	return s.Finish(contents)
}

func settle(ctx context.Context, s stopped, contents *backup.Contents) (err error) {
	records, err := store.Open(ctx, store.Options{Path: s.PathOf(s.dir.Records())})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, records.Close()) }()
	secrets, founded, err := records.Secrets(ctx)
	if err != nil || !founded {
		return err // A start without --database may have left an empty file.
	}
	if contents.RecordsFormat = store.Format(); contents.ClicksFormat == 0 {
		return nil
	}
	return replay(ctx, s, click.Options{HashKey: secrets.Visitors, Counters: records})
}

// replay stores and counts the clicks that a crash has left in the journal.
func replay(ctx context.Context, s stopped, o click.Options) (err error) {
	clicks, err := openClicks(ctx, s.PathOf(s.dir.Warehouse()))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, clicks.Close()) }()
	if o.Places, err = geo.Open(); err != nil {
		return err
	}
	defer o.Places.Close()
	o.Dir, o.Warehouse = s.PathOf(s.dir.Journal()), clicks
	pipeline, err := click.Start(ctx, o)
	if err != nil {
		return err
	}
	return pipeline.Close(ctx)
}
