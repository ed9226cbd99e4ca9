// Package rpc serves the framed Protobuf protocol over TCP. It only translates: rules and permissions live in the
// services.
package rpc

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/door"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/observe"
	"github.com/jaunt/jaunt/internal/provisional"
	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/space"
)

// maxTurnedAway is how many connections beyond the limit are told so at a time. The rest are only closed.
const maxTurnedAway = 128

type Services struct {
	Keys      *apikey.Service
	Door      *door.Door
	Accounts  *account.Service
	Sequences *sequence.Service
	Names     *name.Service
	Spaces    *space.Service
	// Provisional is nil without regions.
	Provisional *provisional.Judge
}

type Options struct {
	Services
	// TLS is nil for plain TCP.
	TLS *tls.Config
	Log *slog.Logger
	// Observer is one of its own by default.
	Observer *observe.Observer
	// MaxConnections is 4,096 by default.
	MaxConnections int
	// HelloTimeout bounds the TLS handshake and the hello together. The default is 10 seconds.
	HelloTimeout time.Duration
	// IdleTimeout bounds the wait for a request. The default is 5 minutes.
	IdleTimeout time.Duration
	// FrameTimeout bounds a request, from its first byte. The default is 30 seconds.
	FrameTimeout time.Duration
	// WriteTimeout bounds the sending of each 128 KiB. The default is 30 seconds.
	WriteTimeout time.Duration
}

type Server struct {
	opts     Options
	listener net.Listener
	workers  *workers
	// running counts the loop that accepts, and the connections.
	running        sync.WaitGroup
	stopping       chan struct{}
	outages, crowd rarely.Gate

	mu         sync.Mutex
	conns      map[*conn]struct{}
	turnedAway int
}

// Serve answers the listener's connections until Shutdown, which also closes it.
func Serve(listener net.Listener, o Options) *Server {
	o.Observer = cmp.Or(o.Observer, new(observe.Observer))
	o.MaxConnections = cmp.Or(o.MaxConnections, 4096)
	o.HelloTimeout = cmp.Or(o.HelloTimeout, 10*time.Second)
	o.IdleTimeout = cmp.Or(o.IdleTimeout, 5*time.Minute)
	o.FrameTimeout = cmp.Or(o.FrameTimeout, 30*time.Second)
	o.WriteTimeout = cmp.Or(o.WriteTimeout, 30*time.Second)
	s := &Server{opts: o, listener: listener, workers: startWorkers(), stopping: make(chan struct{}), conns: map[*conn]struct{}{}}
	s.running.Go(s.accept)
	return s
}

func (s *Server) accept() {
	for pause := time.Duration(0); ; {
		socket, err := s.listener.Accept()
		if err == nil {
			pause = 0
			s.start(socket)
			continue
		}
		if errors.Is(err, net.ErrClosed) {
			return
		}
		// Such as a lack of file descriptors, which passes.
		pause = min(max(2*pause, 5*time.Millisecond), time.Second)
		s.opts.Log.Warn("cannot accept a connection on rpc-listen", "error", err, "retry_in", pause)
		select {
		case <-time.After(pause):
		case <-s.stopping:
			return
		}
	}
}

func (s *Server) start(socket net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	full := len(s.conns)-s.turnedAway >= s.opts.MaxConnections
	if full && s.crowd.Open(time.Now(), time.Minute) {
		s.opts.Log.Warn("connections on rpc-listen are being refused", "limit", s.opts.MaxConnections)
	}
	if full && s.turnedAway == maxTurnedAway {
		socket.Close()
		return
	}
	c := newConn(s, socket)
	s.conns[c] = struct{}{}
	if full {
		s.turnedAway++
	}
	select {
	case <-s.stopping:
		c.stop(errStopping)
	default:
	}
	s.running.Go(func() {
		c.serve(full)
		s.mu.Lock()
		defer s.mu.Unlock()
		if delete(s.conns, c); full {
			s.turnedAway--
		}
	})
}

// Shutdown stops reading requests, and waits until the running calls have ended and their answers are sent. If ctx ends
// first, it cancels the calls, closes the connections and returns ctx's error. Call it only once.
func (s *Server) Shutdown(ctx context.Context) error {
	close(s.stopping)
	s.listener.Close()
	s.each(func(c *conn) { c.stop(errStopping) })
	ended := make(chan struct{})
	go func() {
		s.running.Wait()
		s.workers.close()
		close(ended)
	}()
	select {
	case <-ended:
		return nil
	case <-ctx.Done():
		s.each((*conn).abort)
		return ctx.Err()
	}
}

func (s *Server) each(do func(*conn)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.conns {
		do(c)
	}
}
