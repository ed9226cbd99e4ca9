package server

import (
	"context"

	"github.com/jaunt/jaunt/internal/gather"
	"github.com/jaunt/jaunt/internal/warehouse"
)

// sharedWarehouse is nil for DuckDB.
func (s *Server) sharedWarehouse() gather.Shared {
	if engine, is := s.warehouse.(*warehouse.ClickHouse); is {
		return engine
	}
	return nil
}

// startGathering comes before anything uses the statistics.
func (s *Server) startGathering(ctx context.Context) {
	shared, statistics := s.sharedWarehouse(), s.services.Stats
	s.gatherer = gather.New(gather.Options{
		Exchange: s.exchange, Store: s.store, Pipeline: s.clicks, Warehouse: s.warehouse, Shared: shared, Erase: statistics.Repeat,
		Others: !s.settings.OwnClicksOnly, Siblings: shared == nil && s.settings.Database != "", Log: s.log,
	})
	statistics.Announce = s.gatherer.Announce
	s.runUntilStop(ctx, s.sender.MakeStream)
	if shared == nil {
		s.runUntilStop(ctx, s.gatherer.Run)
		return
	}
	statistics.Leases = shared.Leases()
	s.runOnOneRegionalWorker(ctx, "gather-clicks", s.gatherer.Run)
}

// Gathering is zero without a region.
func (s *Server) Gathering() gather.Status {
	if s.gatherer == nil {
		return gather.Status{}
	}
	return s.gatherer.Status()
}
