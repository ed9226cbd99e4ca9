package listener

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// writePiece is how much a client must take within each WriteTimeout.
	writePiece = 64 << 10
	// lingerTime is how long unwanted input is drained before closing.
	lingerTime = time.Second
)

// conn is one accepted connection. One goroutine at a time reads it: first its own, then net/http's.
type conn struct {
	parser
	server        *Server
	socket        net.Conn
	tls           *tls.ConnectionState
	in            input
	reads, writes deadline
	burst         burst

	waiting wait
	// searched is how much of an incomplete head is known not to hold its end.
	searched   int
	headLength int

	opened    time.Time
	dismissed atomic.Bool

	mu sync.Mutex
	// busy keeps Shutdown from interrupting a read, which net/http would take for a disconnect.
	busy bool
}

func newConn(s *Server, socket net.Conn) *conn {
	c := &conn{server: s, socket: socket, opened: time.Now()}
	c.reads.set, c.writes.set, c.writes.yields = socket.SetReadDeadline, socket.SetWriteDeadline, true
	c.req.Stripe = s.stripes.Add(1)
	return c
}

func (c *conn) serve() {
	c.in = newInput()
	c.req.Peer = peerOf(c.socket.RemoteAddr())
	if c.handshake() && c.runFast() == handOver {
		lend(c)
		return
	}
	c.finish(false)
}

func (c *conn) handshake() bool {
	secure, ok := c.socket.(*tls.Conn)
	if !ok {
		return true
	}
	c.reads.allow(c.server.opts.HeaderTimeout)
	c.writes.allow(c.server.opts.HeaderTimeout)
	if err := secure.Handshake(); err != nil {
		c.server.opts.Log.Debug("TLS handshake failed", "error", err)
		return false
	}
	state := secure.ConnectionState()
	c.tls = &state
	return true
}

// write gives each piece its own time-out, so that a slow download lasts and a stalled one does not.
func (c *conn) write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		c.writes.allow(c.server.opts.WriteTimeout)
		n, err = c.socket.Write(p[written:min(len(p), written+writePiece)])
		written += n
	}
	return written, err
}

// dismiss has the connection close as soon as it is between requests.
func (c *conn) dismiss() {
	c.dismissed.Store(true)
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.busy {
		_ = c.reads.ask(longAgo)
	}
}

// isParting says that the answer being made is the connection's last.
func (c *conn) isParting() bool { return c.server.parting.Load() || c.dismissed.Load() }

func (c *conn) setBusy(busy bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.busy = busy
	_ = c.reads.ask(time.Time{})
}

// finish closes the connection. Closing with unread input sends a reset, which can destroy the last answer on
// its way, so a client that may still be sending is heard out first.
func (c *conn) finish(stillSending bool) {
	if (stillSending || !c.in.empty()) && c.closeWrite() == nil {
		c.setBusy(true)
		c.reads.limit(time.Now().Add(lingerTime))
		_, _ = io.Copy(io.Discard, c.socket)
	}
	c.socket.Close()
	c.in.release()
	c.server.forget(c)
}

// abort closes the connection from another goroutine. During a burst Close waits for Answer, so the client is
// told first.
func (c *conn) abort() {
	if tcp, ok := c.socket.(*net.TCPConn); ok {
		_ = tcp.CloseWrite()
	}
	c.socket.Close()
}

func (c *conn) closeWrite() error {
	if half, ok := c.socket.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}

func peerOf(addr net.Addr) netip.Addr {
	if tcp, ok := addr.(*net.TCPAddr); ok {
		return tcp.AddrPort().Addr().Unmap().WithZone("")
	}
	if addr == nil {
		return netip.Addr{}
	}
	return parsePeer(addr.String())
}

func parsePeer(hostPort string) netip.Addr {
	peer, _ := netip.ParseAddrPort(hostPort)
	return peer.Addr().Unmap().WithZone("")
}
