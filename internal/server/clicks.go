package server

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/geo"
	"github.com/jaunt/jaunt/internal/stats"
	"github.com/jaunt/jaunt/internal/warehouse"
	"github.com/jaunt/jaunt/internal/webhook"
)

type clickParts struct {
	places    *geo.Database
	warehouse *warehouse.DuckDB
	clicks    *click.Pipeline
	webhooks  *webhook.Service
}

func (s *Server) openClicks(ctx context.Context) error {
	places, err := geo.Open(s.settings.GeoIP...)
	if err != nil {
		return fmt.Errorf("geoip: %w", err)
	}
	s.places = places
	s.onStop(places.Close)
	s.warehouse, err = warehouse.OpenDuckDB(ctx, warehouse.DuckDBOptions{
		Path: s.dir.Warehouse(), Archive: s.dir.Archive(), MemoryBytes: s.budget.warehouse, Threads: queryThreads(s.budget.warehouse), Log: s.log,
	})
	if err != nil {
		return err
	}
	s.onStop(s.warehouse.Close)
	s.clicks, err = click.Start(ctx, click.Options{
		Dir: s.dir.Journal(), MaxJournalBytes: s.settings.JournalBytes, HashKey: s.secrets.Visitors,
		Warehouse: s.warehouse, Counters: s.store, Places: places, Stored: s.webhooks.Clicked, Log: s.log,
	})
	if err != nil {
		return err
	}
	s.stops = append(s.stops, s.clicks.Close)
	return nil
}

// queryThreads leaves half of the cores to redirects, but takes two if there are two. Each thread needs its own memory.
func queryThreads(memoryBytes int64) int {
	const bytesPerThread = 64 << 20
	cores := runtime.GOMAXPROCS(0)
	return min(max(cores/2, min(cores, 2)), int(memoryBytes/bytesPerThread))
}

func (s *Server) startAnalytics(ctx context.Context) error {
	s.services.Stats = stats.New(stats.Options{
		Guard: s.services.Spaces, Links: s.services.Links, Domains: s.domains, Store: s.store, Warehouse: s.warehouse,
		Pipeline: s.clicks, Timeout: s.settings.QueryTimeout, Retention: s.settings.ClickRetention,
	})
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var keeping sync.WaitGroup
	keeping.Go(func() { s.services.Stats.Keep(ctx, s.log) })
	s.onStop(func() error {
		cancel()
		keeping.Wait()
		return nil
	})
	return nil
}

// endStreamsFirst is the last step of a start, so that a stop ends the live streams before it waits for requests.
func (s *Server) endStreamsFirst(context.Context) error {
	s.onStop(func() error {
		s.services.Stats.EndStreams()
		return nil
	})
	return nil
}

// Statistics is for a program that runs the server within itself.
func (s *Server) Statistics() *stats.Service { return s.services.Stats }
