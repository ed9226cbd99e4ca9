package server

import (
	"context"

	"github.com/jaunt/jaunt/internal/miss"
)

func (s *Server) startMisses(ctx context.Context) error {
	misses := &miss.Service{Store: s.store, Guard: s.services.Spaces, Domains: s.domains, Tally: &miss.Tally{}}
	s.services.Misses, s.visitors.Misses = misses, misses.Tally
	s.warnOnStop("the last visits to unknown codes were not saved", misses.Save)
	s.runUntilStop(ctx, func(ctx context.Context) { misses.KeepSaving(ctx, s.log) })
	return nil
}
