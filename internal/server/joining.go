package server

import (
	"errors"
	"net"
	"net/http"
	"time"
)

// whileJoining answers on the server's port during a wait that may be long, so that probes find it alive but not ready.
func (s *Server) whileJoining(wait func() error) error {
	socket, lends := s.socket.(interruptible)
	if !lends {
		return wait()
	}
	waiting := &http.Server{ReadHeaderTimeout: 5 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/-/healthy" {
			plainText("ok\n").ServeHTTP(w, r)
			return
		}
		w.Header().Set("Retry-After", "2")
		http.Error(w, "this region is catching up with the others", http.StatusServiceUnavailable)
	})}
	waiting.SetKeepAlivesEnabled(false)
	served := make(chan struct{})
	go func() {
		defer close(served)
		_ = waiting.Serve(lent{socket}) // It ends only with Close.
	}()
	err := errors.Join(wait(), waiting.Close())
	<-served
	return errors.Join(err, socket.SetDeadline(time.Time{}))
}

type interruptible interface {
	net.Listener
	SetDeadline(time.Time) error
}

// lent is a socket that stays open for its owner.
type lent struct{ interruptible }

func (l lent) Close() error { return l.SetDeadline(time.Now()) }
