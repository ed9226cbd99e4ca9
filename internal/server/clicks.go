package server

import (
	"context"
	"fmt"
	"runtime"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/geo"
	"github.com/jaunt/jaunt/internal/stats"
	"github.com/jaunt/jaunt/internal/warehouse"
)

type clickParts struct {
	places    *geo.Database
	warehouse *warehouse.DuckDB
	clicks    *click.Pipeline
}

func (s *Server) openClicks(ctx context.Context) error {
	places, err := geo.Open(s.settings.GeoIP...)
	if err != nil {
		return fmt.Errorf("geoip: %w", err)
	}
	s.places = places
	s.onStop(places.Close)
	s.warehouse, err = warehouse.OpenDuckDB(ctx, warehouse.DuckDBOptions{
		// Queries leave half of the cores to redirects.
		Path: s.dir.Warehouse(), MemoryBytes: s.budget.warehouse, Threads: max(runtime.GOMAXPROCS(0)/2, 1), Log: s.log,
	})
	if err != nil {
		return err
	}
	s.onStop(s.warehouse.Close)
	s.clicks, err = click.Start(ctx, click.Options{
		Dir: s.dir.Journal(), MaxJournalBytes: s.settings.JournalBytes, HashKey: s.secrets.Visitors,
		Warehouse: s.warehouse, Counters: s.store, Places: places, Log: s.log,
	})
	if err != nil {
		return err
	}
	s.stops = append(s.stops, s.clicks.Close)
	return nil
}

func (s *Server) startAnalytics(context.Context) error {
	s.services.Stats = &stats.Service{Guard: s.services.Spaces, Links: s.services.Links, Warehouse: s.warehouse}
	return nil
}
