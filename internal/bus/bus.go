// Package bus publishes the change feed and the click journal to NATS JetStream, and hears what other nodes publish.
// NATS never holds the only copy of anything. docs/nats.md has the subjects and the messages, which must never change.
package bus

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/rarely"
)

const (
	// InstallationDigits keeps the streams' names below the 32 characters that NATS advises.
	InstallationDigits = 16
	// timeout bounds each dial, write and wait for an answer.
	timeout    = 5 * time.Second
	retryEvery = time.Second
	// A stop waits no longer than this for NATS.
	lastPublishWithin = 2 * time.Second
	complainEvery     = time.Minute
)

// Feed is the change feed, with a position in each lane up to which it has been published.
type Feed interface {
	Subscribe(change.Subscriber)
	ReadFeedNow()
	OwnLane() int64
	LaneProgress(ctx context.Context) ([]change.Progress, error)
	ChangesAfter(ctx context.Context, lane, after int64) ([]change.Change, error)
	SavePublished(ctx context.Context, lane, to int64) error
}

type Options struct {
	// URLs has one or more, joined by commas. Without any, the client would dial a default.
	URLs string
	// Installation is in hexadecimal.
	Installation string
	Feed         Feed
	Log          *slog.Logger
}

// Status counts changes since Start.
type Status struct {
	Connected    bool
	Installation string
	// ChangesWaiting covers all lanes.
	ChangesPublished, ChangesSkipped, ChangesWaiting int64
	// Err is the current trouble, if any.
	Err error
}

// Bus is safe for concurrent use.
type Bus struct {
	options         Options
	installation    string
	changes, clicks *stream
	relay           *relay

	// session is nil until there has been a connection.
	session atomic.Pointer[session]
	offline trouble
	// tried is closed once the first attempt to connect and to find the streams has ended.
	tried     chan struct{}
	markTried func()
	// opened receives for each new session, and heard when another node has published a change.
	opened, heard chan struct{}
	warning       rarely.Gate

	// running ends at Close.
	running           context.Context
	stop, stopRelay   context.CancelFunc
	workers, relaying sync.WaitGroup
}

// Start connects in the background, for as long as it takes. The bus runs until Close, even if ctx ends.
func Start(ctx context.Context, o Options) *Bus {
	o.Log = cmp.Or(o.Log, slog.Default())
	b := &Bus{
		options: o, installation: o.Installation[:InstallationDigits],
		tried: make(chan struct{}), opened: make(chan struct{}, 1), heard: make(chan struct{}, 1),
	}
	b.markTried = sync.OnceFunc(func() { close(b.tried) })
	b.offline.set(errConnecting)
	b.changes, b.clicks = newStream(b, "changes", 7*24*time.Hour, 256<<20), newStream(b, "clicks", 24*time.Hour, 1<<30)
	b.relay = newRelay(o.Feed, b.changes, o.Log)
	o.Feed.Subscribe(b.relay)

	b.running, b.stop = context.WithCancel(context.WithoutCancel(ctx))
	b.workers.Go(func() { b.keepConnected(b.running) })
	b.workers.Go(func() { b.keepHearing(b.running) })
	ctx, b.stopRelay = context.WithCancel(b.running)
	b.relaying.Go(func() { b.relay.run(ctx) })
	return b
}

// Status does not call the client, which holds its lock while it dials.
func (b *Bus) Status() Status {
	offline := b.offline.get()
	return Status{
		Connected: offline == nil, Installation: b.installation,
		ChangesPublished: b.relay.published.Load(), ChangesSkipped: b.relay.skipped.Load(), ChangesWaiting: b.relay.waiting.Load(),
		Err: cmp.Or(offline, b.changes.broken.get(), b.clicks.broken.get(), b.relay.failing.get()),
	}
}

// Close publishes this node's last changes if NATS is quick about it. After an error they stay in the feed.
func (b *Bus) Close(ctx context.Context) error {
	b.stopRelay()
	b.relaying.Wait()
	err := b.relay.finish(ctx)
	b.stop()
	b.workers.Wait()
	return err
}

// warn logs now and then.
func (b *Bus) warn(message string, err error) {
	if b.running.Err() == nil && b.warning.Open(time.Now(), complainEvery) {
		b.options.Log.Warn(message, "error", err)
	}
}

// trouble holds an error, or nil, for other goroutines to read.
type trouble struct{ err atomic.Pointer[error] }

func (t *trouble) set(err error) { t.err.Store(&err) }

func (t *trouble) get() error {
	if err := t.err.Load(); err != nil {
		return *err
	}
	return nil
}
