package listener

import (
	"net"
	"slices"
	"time"
)

const (
	// handshakeTime lets the connections that have begun to open reach the queue.
	handshakeTime = 50 * time.Millisecond
	// lastCallTime is how long the last connections may take to be accepted, and then to send their requests.
	lastCallTime = time.Second
)

// Drain goes on serving for a period, but each answer closes its connection. Then it closes the listeners, without
// losing a connection that a client takes for open: a proxy may not repeat a POST that it has sent. The sockets are the
// ones from Listen, beneath the listeners that are served. Shutdown must follow.
func (s *Server) Drain(period time.Duration, sockets ...net.Listener) {
	s.locked(func() {
		s.draining.Store(true)
		s.setParting()
	})
	time.Sleep(period)

	for _, socket := range sockets {
		if err := ignoreNewcomers(socket); err != nil {
			s.opts.Log.Info("a connection that opens just as the port closes may be reset", "error", err)
		}
	}
	time.Sleep(handshakeTime)
	waitBriefly(func() bool { return !slices.ContainsFunc(sockets, hasQueue) })
	s.locked(s.closeListeners)
	waitBriefly(func() (empty bool) {
		s.locked(func() { empty = len(s.listeners)+len(s.conns) == 0 })
		return empty
	})
}

// Draining reports whether Drain has begun.
func (s *Server) Draining() bool { return s.draining.Load() }

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func waitBriefly(done func() bool) {
	for began := time.Now(); !done() && time.Since(began) < lastCallTime; {
		time.Sleep(5 * time.Millisecond)
	}
}
