package server

import (
	"context"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/miss"
)

func (s *Server) startMisses(ctx context.Context) error {
	misses := &miss.Service{
		Store: s.store, Guard: s.services.Spaces, Domains: s.domains, Tally: &miss.Tally{},
		OwnerOf: func(*domain.Domain) int64 { return 0 },
	}
	s.services.Misses, s.visitors.Misses = misses, misses.Tally
	s.warnOnStop("the last visits to unknown codes were not saved", misses.Save)
	s.runUntilStop(ctx, func(ctx context.Context) { misses.KeepSaving(ctx, s.log) })
	return nil
}
