package server

import (
	"context"

	"github.com/jaunt/jaunt/internal/provisional"
	"github.com/jaunt/jaunt/internal/regional"
)

// showRegions builds what tells users and administrators of the regions.
func (s *Server) showRegions(context.Context) error {
	s.services.Conflicts = s.webhooks.Conflicts
	s.services.Conflicts.Guard = s.services.Spaces
	s.services.Regions = &regional.Service{Exchange: s.exchange, Store: s.store, Names: s.services.Names}
	if s.exchange != nil {
		s.services.Provisional = provisional.NewJudge(s.exchange.Replica)
	}
	return nil
}
