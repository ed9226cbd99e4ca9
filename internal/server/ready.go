package server

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/api"
	"github.com/jaunt/jaunt/internal/config"
)

func (s *Server) ready(operations *api.API) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if s.public.Draining() {
			// This is no failure, so it stays out of the log.
			http.Error(w, "draining", http.StatusServiceUnavailable)
		} else if err := s.checkReady(r.Context(), r.URL.Query().Get("role") == "redirect"); err != nil {
			operations.Refuse(w, err)
		} else {
			plainText("ready\n").ServeHTTP(w, r)
		}
	}
}

// checkReady asks the database, unless only redirects matter. Those of cached links outlast its outage, which must not
// take every node out of a balancer.
func (s *Server) checkReady(ctx context.Context, forRedirects bool) error {
	switch roles := s.settings.Roles; {
	case forRedirects && !roles.Redirect:
		return s.lacksRole("redirect")
	case forRedirects, roles.Redirect && !roles.API:
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if s.exchange != nil {
		return s.exchange.CheckActive(ctx)
	}
	return s.store.Ping(ctx)
}

// drainFirst is the very last step of a start, so that everything still runs while a stop drains.
func (s *Server) drainFirst(context.Context) error {
	if s.settings.DrainTime == 0 {
		return nil
	}
	sockets := []net.Listener{s.socket}
	if s.httpsSocket != nil {
		sockets = append(sockets, s.httpsSocket)
	}
	s.onStop(func() error {
		s.log.Info("draining", "drain_time", config.FormatPeriod(s.settings.DrainTime))
		s.public.Drain(s.settings.DrainTime, sockets...)
		return nil
	})
	return nil
}
