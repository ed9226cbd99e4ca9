package server

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/shlink"
)

// shlinkBefore keeps Shlink's paths from the mux, which would redirect a call about the code a//b to the link a/b.
func (s *Server) shlinkBefore(mux *http.ServeMux) http.Handler {
	services := &s.services
	handler := &shlink.Handler{
		Links: services.Links, Stats: services.Stats, Domains: services.Domains, Misses: services.Misses,
		Catalog: link.NewCatalog(link.NewRankings(services.Links, s.store), services.Jobs, s.store, services.Stats.Timeout),
		Door:    services.Door, Trust: services.Trust, Ping: s.store.Ping, Log: s.log,
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if shlink.Serves(r.URL.Path) {
			handler.ServeHTTP(w, r)
		} else {
			mux.ServeHTTP(w, r)
		}
	})
}
