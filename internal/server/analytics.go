package server

import (
	"context"
	"runtime"
	"sync"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/stats"
	"github.com/jaunt/jaunt/internal/warehouse"
)

type clickStore interface {
	click.Warehouse
	stats.Warehouse
	Close() error
}

func (s *Server) openWarehouse(ctx context.Context) (err error) {
	s.warehouse, err = warehouse.OpenDuckDB(ctx, warehouse.DuckDBOptions{
		Path: s.dir.Warehouse(), Archive: s.dir.Archive(), MemoryBytes: s.budget.warehouse, Threads: queryThreads(s.budget.warehouse), Log: s.log,
	})
	if err != nil {
		return err
	}
	s.onStop(s.warehouse.Close)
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
