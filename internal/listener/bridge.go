package listener

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// bridge is a connection as net/http sees it: only the requests that the fast loop left, one at a time. When
// net/http waits for its next request, the fast loop runs inside that Read.
//
// The bridge does not parse heads. It yields one, and learns from net/http's own reading what body follows, so
// the two cannot disagree.
type bridge struct {
	c *conn
	// headLeft is how much of the head net/http has yet to read.
	headLeft int
	body     body
	// accepted says that the last head reached the handler.
	accepted bool
	// idle says that net/http is done with the last request.
	idle     atomic.Bool
	hijacked atomic.Bool

	// reading is held during a Read, and guards closed.
	reading sync.Mutex
	closed  bool
}

type bridgeKey struct{}

func newHTTPServer(base context.Context, o *Options) *http.Server {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			b := r.Context().Value(bridgeKey{}).(*bridge)
			if b.accept(r); b.c.isParting() {
				w.Header().Set("Connection", "close")
			}
			o.Handler.ServeHTTP(w, r)
		}),
		// Every request must pass through accept.
		DisableGeneralOptionsHandler: true,
		Protocols:                    &protocols,
		ErrorLog:                     slog.NewLogLogger(o.Log.Handler(), slog.LevelError),
		BaseContext:                  func(net.Listener) context.Context { return base },
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			return context.WithValue(ctx, bridgeKey{}, c)
		},
		ConnState: func(c net.Conn, state http.ConnState) { c.(*bridge).changed(state) },
	}
}

// lend moves the connection to a goroutine of net/http's.
func lend(c *conn) {
	b := &bridge{c: c}
	b.begin()
	_ = c.server.http.Serve(&singleListener{conn: b, addr: b.LocalAddr()}) // It ends at the second Accept.
}

func (b *bridge) begin() {
	b.c.reads.limit(time.Time{})
	b.c.setBusy(true)
	b.headLeft, b.body, b.accepted = b.c.headLength, body{}, false
	b.idle.Store(false)
}

func (b *bridge) accept(r *http.Request) {
	b.accepted = true
	r.TLS = b.c.tls
	// Without a body, net/http is already reading in the background, and b.body must be left alone.
	if r.ContentLength != 0 {
		b.body = newBody(b.c, r.ContentLength)
	}
}

func (b *bridge) changed(state http.ConnState) {
	switch state {
	case http.StateIdle:
		b.idle.Store(true)
	case http.StateHijacked:
		b.hijacked.Store(true)
		b.c.writes.limit(time.Time{})
		b.c.server.forget(b.c)
	case http.StateClosed:
		b.endReads()
		b.c.finish(!b.accepted || !b.body.done())
	}
}

// endReads stops the background read that net/http leaves behind when it drains a body on its way out.
func (b *bridge) endReads() {
	_ = b.c.reads.ask(longAgo)
	b.reading.Lock()
	defer b.reading.Unlock()
	b.closed = true
}

func (b *bridge) Read(p []byte) (int, error) {
	b.reading.Lock()
	defer b.reading.Unlock()
	if b.closed {
		return 0, net.ErrClosed
	}
	c := b.c
	if b.idle.Load() {
		// What is left of a body must never be read as a request.
		if !b.body.done() {
			return 0, io.EOF
		}
		c.setBusy(false)
		if c.runFast() == hangUp {
			return 0, io.EOF
		}
		b.begin()
	}
	switch {
	case b.hijacked.Load() && c.in.empty():
		return c.socket.Read(p)
	case b.hijacked.Load():
		return c.in.take(p), nil
	case b.headLeft > 0:
		n := c.in.take(p[:min(len(p), b.headLeft)])
		b.headLeft -= n
		return n, nil
	case !b.body.done():
		return b.body.read(p)
	}
	return 0, b.watch()
}

// watch serves the read with which net/http notices a disconnect while a handler runs. Later requests are kept
// for the fast loop. If they fill the input, the watch ends without an error.
func (b *bridge) watch() error {
	for !b.c.in.full() {
		if err := b.c.in.fill(b.c.socket); err != nil {
			return err
		}
	}
	return nil
}

func (b *bridge) Write(p []byte) (int, error) {
	if b.hijacked.Load() {
		return b.c.socket.Write(p)
	}
	return b.c.write(p)
}

// Close leaves the closing to StateClosed. When keep-alives are turned off, net/http closes from another
// goroutine every connection that it thinks idle, where the fast loop may be answering.
func (b *bridge) Close() error {
	if b.hijacked.Load() {
		return b.c.socket.Close()
	}
	return nil
}

func (b *bridge) CloseWrite() error                  { return b.c.closeWrite() }
func (b *bridge) LocalAddr() net.Addr                { return b.c.socket.LocalAddr() }
func (b *bridge) RemoteAddr() net.Addr               { return b.c.socket.RemoteAddr() }
func (b *bridge) SetReadDeadline(t time.Time) error  { return b.c.reads.ask(t) }
func (b *bridge) SetWriteDeadline(t time.Time) error { return b.c.writes.ask(t) }

func (b *bridge) SetDeadline(t time.Time) error {
	if err := b.SetReadDeadline(t); err != nil {
		return err
	}
	return b.SetWriteDeadline(t)
}

// singleListener yields one connection, since http.Server takes them in no other way.
type singleListener struct {
	conn net.Conn
	addr net.Addr
}

func (l *singleListener) Accept() (net.Conn, error) {
	conn := l.conn
	if conn == nil {
		return nil, net.ErrClosed
	}
	l.conn = nil
	return conn, nil
}

func (l *singleListener) Addr() net.Addr { return l.addr }
func (l *singleListener) Close() error   { return nil }
