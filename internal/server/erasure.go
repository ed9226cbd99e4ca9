package server

import (
	"context"

	"github.com/jaunt/jaunt/internal/erasure"
)

func (s *Server) startErasure(ctx context.Context) error {
	services := &s.services
	services.Erasure = erasure.New(erasure.Options{
		Store: s.store, Accounts: s.spaces, Spaces: services.Spaces, Domains: services.Domains, Quotas: services.Quotas,
		Stats: services.Stats, Log: s.log,
	})
	s.store.Subscribe(services.Erasure)
	if s.settings.Clustered() {
		s.runOnOneWorker(ctx, "erase-deleted", 0, services.Erasure.Run)
		s.runUntilStop(ctx, services.Erasure.EraseBacklog)
	} else {
		// Each node has clicks of its own to erase.
		s.runUntilStop(ctx, services.Erasure.Run)
	}
	return nil
}
