package servers

import (
	"bytes"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
)

// Loss is a way to break a connection at a commit.
type Loss struct {
	// Commits says that the server gets the commit, so that only its answer is lost.
	Commits bool
	// Outage also cuts all other connections, and refuses new ones until Restore.
	Outage bool
	// Hangs breaks nothing. It calls Hang just before the commit, which reaches the server after Restore.
	Hangs bool
}

// Proxy stands between a node and its database server, as a network that fails on demand.
type Proxy struct {
	// URL reaches the database through the proxy.
	URL string

	target string
	next   atomic.Pointer[Loss]
	watch  atomic.Pointer[func([]byte)]

	mu    sync.Mutex
	down  bool
	conns []net.Conn
	// thaw is nil unless the proxy hangs.
	thaw chan struct{}
}

// NewProxy runs until the test ends.
func NewProxy(t *testing.T, database string) *Proxy {
	t.Helper()
	address, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	socket, err := net.Listen("tcp", net.JoinHostPort(address.Hostname(), "0"))
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{target: address.Host}
	address.Host = socket.Addr().String()
	p.URL = address.String()
	go func() {
		for client, err := socket.Accept(); err == nil; client, err = socket.Accept() {
			go p.relay(client)
		}
	}()
	t.Cleanup(func() {
		socket.Close()
		p.Restore()
		p.Cut()
	})
	return p
}

// LoseNextCommit breaks the connection that next sends a commit.
func (p *Proxy) LoseNextCommit(loss Loss) { p.next.Store(&loss) }

// Watch shows see all that clients send, before the server gets it.
func (p *Proxy) Watch(see func(sent []byte)) { p.watch.Store(&see) }

// Armed reports whether the commit to lose has yet to come.
func (p *Proxy) Armed() bool { return p.next.Load() != nil }

// Cut closes every connection, and refuses new ones until Restore.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		conn.Close()
	}
	p.down, p.conns = true, nil
}

// Hang keeps connections open and takes new ones, but holds back all that is sent until Restore.
func (p *Proxy) Hang() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.thaw == nil {
		p.thaw = make(chan struct{})
	}
}

func (p *Proxy) Restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.thaw != nil {
		close(p.thaw)
	}
	p.down, p.thaw = false, nil
}

func (p *Proxy) awaitThaw() {
	p.mu.Lock()
	thaw := p.thaw
	p.mu.Unlock()
	if thaw != nil {
		<-thaw
	}
}

func (p *Proxy) admit(client net.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns = append(p.conns, client)
	return !p.down
}

func (p *Proxy) relay(client net.Conn) {
	defer client.Close()
	if !p.admit(client) {
		return
	}
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	var losing atomic.Pointer[Loss]
	go func() {
		defer server.Close()
		p.pass(server, client, func(sent []byte) bool {
			if see := p.watch.Load(); see != nil {
				(*see)(sent)
			}
			// Both drivers send a commit by itself, as plain text.
			if bytes.HasSuffix(sent, []byte("commit\x00")) || bytes.HasSuffix(sent, []byte("\x03COMMIT")) {
				if loss := p.next.Swap(nil); loss != nil && loss.Hangs {
					p.Hang()
				} else {
					losing.Store(loss)
				}
			}
			loss := losing.Load()
			return loss == nil || loss.Commits
		})
	}()
	p.pass(client, server, func([]byte) bool { return losing.Load() == nil })
	if loss := losing.Load(); loss != nil && loss.Outage {
		p.Cut()
	}
}

// pass copies until either side fails, or until a part is not allowed.
func (p *Proxy) pass(to, from net.Conn, allowed func([]byte) bool) {
	buffer := make([]byte, 32<<10)
	for {
		size, err := from.Read(buffer)
		if err != nil || !allowed(buffer[:size]) {
			return
		}
		p.awaitThaw()
		if _, err := to.Write(buffer[:size]); err != nil {
			return
		}
	}
}
