package listener

import "time"

// sweepEvery is also the time that a new connection has for its first request, before it may be swept.
const sweepEvery = time.Second

// isCrowded needs mu. Near the limit each answer closes its connection, which no client takes for a failure.
func (s *Server) isCrowded() bool {
	limit := s.opts.MaxConnections
	return limit > 0 && len(s.conns) >= limit-limit/16
}

// awaitRoom holds a new connection back while the server is full. Those that only idle must give way to it.
func (s *Server) awaitRoom() {
	for s.opts.MaxConnections > 0 && s.sweepIfFull() {
		if s.full.Open(time.Now(), time.Minute) {
			s.opts.Log.Warn("new connections wait, and idle ones are closed; max-connections is reached", "limit", s.opts.MaxConnections)
		}
		select {
		case <-s.vacated:
		case <-time.After(sweepEvery / 10):
		}
	}
}

func (s *Server) sweepIfFull() (full bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	full = len(s.conns) >= s.opts.MaxConnections && !s.stopping.Load()
	if now := time.Now(); full && s.sweeps.Open(now, sweepEvery) {
		for c := range s.conns {
			if now.Sub(c.opened) > sweepEvery {
				c.dismiss()
			}
		}
	}
	return full
}
