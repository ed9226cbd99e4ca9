package backup

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/fault"
)

// ErrNothingHere refuses a backup that would hold no data.
var ErrNothingHere = fault.New(fault.Conflict, "nothing_to_back_up",
	"the records and the clicks are both on database servers; back them up with those servers' own tools")

// Engine is a database in the data folder.
type Engine interface {
	// Freeze is quick. Until thaw, copyTo writes the database as it was at that moment, while it goes on changing.
	Freeze(ctx context.Context) (copyTo func(ctx context.Context, path string) error, thaw func(), err error)
}

// Clicks holds the clicks still.
type Clicks interface {
	// Still runs prepare while no click is imported, erased or archived, and then work while the warehouse and the
	// stored counts also hold the very same clicks.
	Still(ctx context.Context, prepare, work func() error) error
}

// Live takes snapshots of a running server's folder.
type Live struct {
	dir *datadir.Dir
	// engines is by the path of each one's file.
	engines  map[string]Engine
	clicks   Clicks
	contents Contents
	log      *slog.Logger
	staging  chan struct{}
	naming   sync.Mutex
}

func NewLive(dir *datadir.Dir, engines map[string]Engine, clicks Clicks, contents Contents, log *slog.Logger) *Live {
	return &Live{dir: dir, engines: engines, clicks: clicks, contents: contents, log: log, staging: make(chan struct{}, 1)}
}

// Snapshot gives an administrator the stream that Place.Take stores. The next one waits until it is closed.
func (l *Live) Snapshot(ctx context.Context, caller access.Caller) (io.ReadCloser, error) {
	if err := caller.RequireAdmin("take a backup"); err != nil {
		return nil, err
	}
	snapshot, err := l.snapshot(ctx)
	if err == nil {
		l.log.Info("an administrator takes a backup", "account", caller.AccountID)
	} else if ctx.Err() != nil {
		err = fault.New(fault.Unreadable, "cancelled", "the caller left before the answer")
	}
	return snapshot, err
}

func (l *Live) snapshot(ctx context.Context) (io.ReadCloser, error) {
	if len(l.engines) == 0 {
		return nil, ErrNothingHere
	}
	select {
	case l.staging <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	stage, err := NewStage(l.dir)
	if err != nil {
		<-l.staging
		return nil, err
	}
	held := heldStage{stage, sync.OnceValue(func() error {
		defer func() { <-l.staging }()
		return stage.Close()
	})}
	if err := l.fill(ctx, stage); err != nil {
		return nil, errors.Join(err, held.Close())
	}
	return held, nil
}

// describe names the folder only now, so that a start on a full disk needs no new file.
func (l *Live) describe() (c Contents, err error) {
	l.naming.Lock()
	defer l.naming.Unlock()
	c = l.contents
	c.Folder, err = l.dir.Name()
	return c, err
}

type heldStage struct {
	io.Reader
	release func() error
}

func (h heldStage) Close() error { return h.release() }

func (l *Live) fill(ctx context.Context, stage *Stage) error {
	type frozen struct {
		path   string
		copyTo func(context.Context, string) error
		thaw   func()
	}
	var all []frozen
	contents, err := l.describe()
	if err != nil {
		return err
	}
	prepare := func() error {
		if err := stage.LinkArchive(ctx); err != nil {
			return err
		}
		// An archive on another disk was copied, and may have taken the databases' room.
		return stage.checkRoom()
	}
	err = l.clicks.Still(ctx, prepare, func() error {
		contents.TakenAt = time.Now().UTC()
		for path, engine := range l.engines {
			copyTo, thaw, err := engine.Freeze(ctx)
			if err != nil {
				return err
			}
			all = append(all, frozen{path, copyTo, thaw})
		}
		return nil
	})
	for _, f := range all {
		if err == nil {
			err = f.copyTo(ctx, stage.PathOf(f.path))
		}
		f.thaw()
	}
	if err != nil {
		return err
	}
	return stage.Finish(contents)
}
