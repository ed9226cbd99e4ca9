package listener

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/wake"
)

// Options configure a Server. Fast and Handler are required.
type Options struct {
	Fast FastHandler
	// Handler gets every other request, including unusual forms of those that Fast wants: see Adapt.
	Handler http.Handler
	Log     *slog.Logger
	// HeaderTimeout bounds a head, from its first byte. The default is 10 seconds.
	HeaderTimeout time.Duration
	// IdleTimeout bounds the wait for a request. The default is 2 minutes.
	IdleTimeout time.Duration
	// BodyTimeout is how far a body may fall behind 1 KiB a second. The default is 30 seconds.
	BodyTimeout time.Duration
	// WriteTimeout bounds the sending of each 64 KiB. The default is 30 seconds.
	WriteTimeout time.Duration
	// MaxConnections bounds the open connections, unless it is 0. Further ones wait in the system's queue.
	MaxConnections int
}

// Server serves HTTP/1 on any number of listeners.
type Server struct {
	opts    Options
	http    *http.Server
	cancel  context.CancelFunc
	tooSlow *Response
	stripes atomic.Uint32
	// draining, deaf and stopping are the stages of a stop. A deaf server has closed its listeners.
	draining, deaf, stopping atomic.Bool
	// parting makes each answer its connection's last. It is kept under mu.
	parting atomic.Bool
	// vacated is signalled when a connection has ended.
	vacated      chan struct{}
	sweeps, full rarely.Gate
	// drained is closed when the server is stopping and has no connection left.
	drained chan struct{}

	mu        sync.Mutex
	listeners map[*net.Listener]struct{}
	conns     map[*conn]struct{}
}

func New(o Options) *Server {
	o.Log = cmp.Or(o.Log, slog.Default())
	o.HeaderTimeout = cmp.Or(o.HeaderTimeout, 10*time.Second)
	o.IdleTimeout = cmp.Or(o.IdleTimeout, 2*time.Minute)
	o.BodyTimeout = cmp.Or(o.BodyTimeout, 30*time.Second)
	o.WriteTimeout = cmp.Or(o.WriteTimeout, 30*time.Second)
	base, cancel := context.WithCancel(context.Background())
	return &Server{
		opts:   o,
		http:   newHTTPServer(base, &o),
		cancel: cancel,
		tooSlow: problem(http.StatusRequestTimeout, "head_too_slow",
			fmt.Sprintf("the request line and headers did not arrive within the limit of %s", o.HeaderTimeout)),
		vacated:   make(chan struct{}, 1),
		drained:   make(chan struct{}),
		listeners: map[*net.Listener]struct{}{},
		conns:     map[*conn]struct{}{},
	}
}

// Serve accepts connections until the listener fails for good, and closes it. After Drain or Shutdown it returns nil.
func (s *Server) Serve(l net.Listener) error {
	s.mu.Lock()
	s.listeners[&l] = struct{}{}
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.listeners, &l)
		l.Close()
	}()

	var pause time.Duration
	for !s.deaf.Load() {
		socket, err := l.Accept()
		switch {
		case err == nil:
			pause = 0
			s.awaitRoom()
			s.start(socket)
		case s.deaf.Load():
		case isTemporary(err):
			pause = min(max(2*pause, 5*time.Millisecond), time.Second)
			s.opts.Log.Warn("cannot accept a connection", "error", err, "retry_in", pause)
			select {
			case <-time.After(pause):
			case <-s.drained:
			}
		default:
			return fmt.Errorf("accept on %s: %w", l.Addr(), err)
		}
	}
	return nil
}

func isTemporary(err error) bool {
	var passing interface{ Temporary() bool }
	return errors.As(err, &passing) && passing.Temporary() ||
		errors.Is(err, syscall.ENOBUFS) || errors.Is(err, syscall.ENOMEM)
}

func (s *Server) start(socket net.Conn) {
	c := newConn(s, socket)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopping.Load() {
		socket.Close()
		return
	}
	s.conns[c] = struct{}{}
	s.setParting()
	go c.serve()
}

func (s *Server) forget(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c)
	s.setParting()
	wake.Up(s.vacated)
	if len(s.conns) == 0 && s.stopping.Load() {
		close(s.drained)
	}
}

// Shutdown closes the listeners and idle connections, and waits for running requests, without cancelling them.
// After it returns nil, no Answer call is running or will start. If ctx ends first, it cancels the requests,
// closes their connections and returns ctx's error. A hijacked connection is its handler's to close.
func (s *Server) Shutdown(ctx context.Context) error {
	s.http.SetKeepAlivesEnabled(false)
	s.stop()
	select {
	case <-s.drained:
		return nil
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.conns) == 0 {
		return nil
	}
	s.cancel()
	for c := range s.conns {
		go c.abort()
	}
	return ctx.Err()
}

func (s *Server) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopping.Swap(true) {
		return
	}
	s.setParting()
	s.closeListeners()
	for c := range s.conns {
		c.dismiss()
	}
	if len(s.conns) == 0 {
		close(s.drained)
	}
}

// setParting and closeListeners need mu.
func (s *Server) setParting() {
	// Every answer reads the flag, so it is written only when it changes.
	if parting := s.draining.Load() || s.stopping.Load() || s.isCrowded(); parting != s.parting.Load() {
		s.parting.Store(parting)
	}
}

func (s *Server) closeListeners() {
	s.deaf.Store(true)
	for l := range s.listeners {
		(*l).Close()
	}
}

func logPanic(log *slog.Logger, cause any) {
	log.Error("a handler panicked", "panic", cause, "stack", string(debug.Stack()))
}
