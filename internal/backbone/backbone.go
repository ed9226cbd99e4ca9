// Package backbone carries streams and calls between regions, over the NATS servers that a node knows. Whatever it sends
// is sealed, since other programs may read the same servers.
package backbone

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jaunt/jaunt/internal/bus"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	timeout    = 5 * time.Second
	retryEvery = time.Second
)

var errOffline = errors.New("no NATS server is connected")

type Options struct {
	Region region.ID
	// Own names the cluster that holds this region's streams, as URLs between commas. Others have one URL each.
	Own    string
	Others []string
	Log    *slog.Logger
}

// Backbone is safe for concurrent use.
type Backbone struct {
	region region.ID
	log    *slog.Logger
	// servers starts with the region's own.
	servers []*server

	running context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	// mu orders new subscriptions and new connections.
	mu            sync.Mutex
	subscriptions []func(*nats.Conn) error
}

type server struct {
	urls    string
	session atomic.Pointer[session]
	// up spares callers the client, which holds its lock while it dials.
	up      atomic.Bool
	warning rarely.Gate
	// tried is closed once the first attempt to connect has ended.
	tried     chan struct{}
	markTried func()
}

type session struct {
	conn *nats.Conn
	js   jetstream.JetStream
}

// Connect dials in the background, for as long as it takes. The backbone runs until Close, even if ctx ends.
func Connect(ctx context.Context, o Options) *Backbone {
	b := &Backbone{region: o.Region, log: cmp.Or(o.Log, slog.Default())}
	b.running, b.stop = context.WithCancel(context.WithoutCancel(ctx))
	for _, urls := range slices.Concat([]string{o.Own}, o.Others) {
		s := &server{urls: urls, tried: make(chan struct{})}
		s.markTried = sync.OnceFunc(func() { close(s.tried) })
		b.servers = append(b.servers, s)
	}
	for place, s := range b.servers {
		b.workers.Go(func() {
			for again := true; again; again = pause.For(b.running, retryEvery) {
				b.noteOffline(place, b.runSession(place, s))
				s.markTried()
			}
		})
	}
	return b
}

// Close waits for the calls that are being answered.
func (b *Backbone) Close() error {
	b.mu.Lock()
	b.stop()
	b.mu.Unlock()
	b.workers.Wait()
	return nil
}

func (b *Backbone) runSession(place int, s *server) error {
	offline := func(_ *nats.Conn, err error) { b.noteOffline(place, err) }
	conn, err := nats.Connect(s.urls, append(bus.ClientOptions(b.running), nats.Name("jaunt-region"),
		nats.DisconnectErrHandler(offline), nats.ReconnectErrHandler(offline), nats.ReconnectHandler(func(*nats.Conn) { s.up.Store(true) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { b.warn(place, err) }))...)
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	b.mu.Lock()
	for _, subscribe := range b.subscriptions {
		err = errors.Join(err, subscribe(conn))
	}
	s.session.Store(&session{conn, js})
	b.mu.Unlock()
	for more := err == nil; more && !conn.IsClosed(); more = pause.For(b.running, retryEvery) {
		s.up.Store(conn.IsConnected())
		s.markTried()
	}
	return cmp.Or(err, conn.LastError())
}

func (b *Backbone) noteOffline(place int, cause error) {
	b.servers[place].up.Store(false)
	b.warn(place, cmp.Or(cause, nats.ErrConnectionClosed))
}

// warn names a server by its place in the settings, since its URL may hold a password.
func (b *Backbone) warn(place int, err error) {
	if b.running.Err() != nil || !b.servers[place].warning.Open(time.Now(), time.Minute) {
		return
	}
	if place == 0 {
		b.log.Warn("this region's NATS server fails", "error", err)
	} else {
		b.log.Warn("a NATS server in region-nats fails", "entry", place, "error", err)
	}
}

// subscribe has every connection subscribe, now and later.
func (b *Backbone) subscribe(subscribe func(*nats.Conn) error) {
	b.mu.Lock()
	b.subscriptions = append(b.subscriptions, subscribe)
	var open []*session
	for _, s := range b.servers {
		open = append(open, s.session.Load())
	}
	b.mu.Unlock()
	for _, session := range open {
		if session != nil {
			_ = subscribe(session.conn) // It fails only in a session that has ended.
		}
	}
}

// spawn runs work unless the backbone is closing.
func (b *Backbone) spawn(work func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running.Err() == nil {
		b.workers.Go(work)
	}
}

// AwaitFirstTries keeps a start from taking a server for absent that has not been dialled yet.
func (b *Backbone) AwaitFirstTries(ctx context.Context) {
	for _, s := range b.servers {
		select {
		case <-s.tried:
		case <-ctx.Done():
		}
	}
}

// online returns nil while the server is not connected.
func (s *server) online() *session {
	if !s.up.Load() {
		return nil
	}
	return s.session.Load()
}
