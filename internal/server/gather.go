package server

import (
	"context"

	"github.com/jaunt/jaunt/internal/gather"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/warehouse"
)

// sharedWarehouse is nil for DuckDB.
func (s *Server) sharedWarehouse() gather.Shared {
	if engine, is := s.warehouse.(*warehouse.ClickHouse); is {
		return engine
	}
	return nil
}

// startGathering comes before anything uses the statistics, and before the first visitor.
func (s *Server) startGathering(ctx context.Context) (err error) {
	shared, statistics := s.sharedWarehouse(), s.services.Stats
	var local string
	if engine, is := s.warehouse.(*warehouse.DuckDB); is {
		if local, err = engine.Identity(ctx); err != nil {
			return err
		}
	}
	s.gatherer = gather.New(gather.Options{
		Exchange: s.exchange, Store: s.store, Pipeline: s.clicks, Warehouse: s.warehouse, Shared: shared, Local: local,
		Erase: statistics.Repeat, Others: !s.settings.OwnClicksOnly, Siblings: shared == nil && s.settings.Database != "", Log: s.log,
	})
	statistics.Announce = s.gatherer.Announce
	if s.settings.Region != region.First {
		if err := s.gatherer.Inherit(ctx, s.whileJoining); err != nil {
			s.log.Warn("links' counts in this region will lack the clicks that have left the streams", "error", err)
		}
	}
	s.runUntilStop(ctx, s.sender.MakeStream)
	if shared == nil {
		s.runUntilStop(ctx, s.gatherer.Run)
		return nil
	}
	statistics.Leases = shared.Leases()
	s.runOnOneRegionalWorker(ctx, "gather-clicks", s.gatherer.Run)
	return nil
}

// Gathering is zero without a region.
func (s *Server) Gathering() gather.Status {
	if s.gatherer == nil {
		return gather.Status{}
	}
	return s.gatherer.Status()
}
