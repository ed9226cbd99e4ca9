package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/wake"
)

// Changes that come closer together than this share a read of the feed.
const hearEvery = 10 * time.Millisecond

var errConnecting = errors.New("not connected to NATS yet")

// session is a client that has connected once. It reconnects by itself, until a server gives it an error that it
// takes for final.
type session struct {
	conn *nats.Conn
	js   jetstream.JetStream
}

func (b *Bus) keepConnected(ctx context.Context) {
	for {
		b.noteOffline(b.runSession(ctx))
		b.markTried()
		if !pause.For(ctx, retryEvery) {
			return
		}
	}
}

func (b *Bus) runSession(ctx context.Context) error {
	conn, err := nats.Connect(b.options.URLs, b.clientOptions(ctx)...)
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn, jetstream.WithPublishAsyncTimeout(timeout))
	if err != nil {
		return err
	}
	defer js.CleanupPublisher()
	// A message only says that there is something to read. The feed says what, so a missed one costs only time.
	if _, err := conn.Subscribe(b.changes.subject(">"), func(*nats.Msg) { wake.Up(b.heard) }); err != nil {
		return err
	}
	s := &session{conn, js}
	b.session.Store(s)
	wake.Up(b.opened)
	for more := true; more && !conn.IsClosed(); more = pause.For(ctx, retryEvery) {
		if conn.IsConnected() {
			b.noteOnline(conn)
			b.changes.mend(ctx, s)
			b.clicks.mend(ctx, s)
		}
		b.markTried()
	}
	return conn.LastError()
}

// ClientOptions make a client that reconnects for as long as it takes, and whose sockets close when ctx ends.
func ClientOptions(ctx context.Context) []nats.Option {
	return []nats.Option{
		nats.NoEcho(), nats.SetCustomDialer(dialer{ctx}), nats.SkipHostLookup(),
		nats.Timeout(timeout), nats.FlusherTimeout(timeout), nats.ReconnectOnFlusherError(),
		nats.PingInterval(timeout), nats.MaxPingsOutstanding(2),
		nats.MaxReconnects(-1), nats.ReconnectWait(retryEvery), nats.IgnoreAuthErrorAbort(),
		// What cannot be sent waits in the database and the journal, not in memory.
		nats.ReconnectBufSize(-1),
	}
}

func (b *Bus) clientOptions(ctx context.Context) []nats.Option {
	offline := func(_ *nats.Conn, err error) { b.noteOffline(err) }
	return append(ClientOptions(ctx), nats.Name("jaunt"), nats.DisconnectErrHandler(offline), nats.ReconnectErrHandler(offline),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { b.warn("NATS reports an error", err) }))
}

func (b *Bus) noteOnline(conn *nats.Conn) {
	if b.offline.get() != nil {
		b.offline.set(nil)
		b.options.Log.Info("connected to NATS", "server", conn.ConnectedServerName(), "subjects", b.subjectRoot()+".>")
	}
}

// noteOffline also has the streams looked for again, since the next server may lack them.
func (b *Bus) noteOffline(cause error) {
	err := fmt.Errorf("not connected to NATS: %w", cmp.Or(cause, nats.ErrConnectionClosed))
	b.offline.set(err)
	b.changes.broken.set(err)
	b.clicks.broken.set(err)
	b.warn("changes and clicks wait to be published", err)
}

func (b *Bus) keepHearing(ctx context.Context) {
	for more := true; more; more = pause.For(ctx, hearEvery) {
		select {
		case <-ctx.Done():
		case <-b.heard:
			b.options.Feed.ReadFeedNow()
		}
	}
}

// dialer makes connections that end with a context, so that a silent server cannot hold up a stop.
type dialer struct{ ctx context.Context }

func (d dialer) Dial(network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: timeout}).DialContext(d.ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &boundConn{conn, context.AfterFunc(d.ctx, func() { conn.Close() })}, nil
}

// boundConn is used by pointer, since the client compares connections.
type boundConn struct {
	net.Conn
	unbind func() bool
}

func (c *boundConn) Close() error {
	c.unbind()
	return c.Conn.Close()
}
