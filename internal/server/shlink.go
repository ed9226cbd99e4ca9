package server

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/shlink"
)

func (s *Server) mountShlink(own *http.ServeMux) {
	services := &s.services
	handler := &shlink.Handler{
		Links: services.Links, Stats: services.Stats, Domains: services.Domains, Misses: services.Misses,
		Catalog: link.NewCatalog(link.NewRankings(services.Links, s.store), services.Jobs, s.store, services.Stats.Timeout),
		Door:    services.Door, Trust: services.Trust, Ping: s.store.Ping, Log: s.log,
	}
	for _, path := range shlink.Paths {
		own.Handle(path, handler)
	}
}
