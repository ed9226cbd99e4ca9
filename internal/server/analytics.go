package server

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/jaunt/jaunt/internal/bucket"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/integrity"
	"github.com/jaunt/jaunt/internal/stats"
	"github.com/jaunt/jaunt/internal/warehouse"
)

type clickStore interface {
	click.Warehouse
	stats.Warehouse
	ActiveLinks(ctx context.Context, since time.Time) (int64, error)
	integrity.Warehouse
	Close() error
}

func (s *Server) openWarehouse(ctx context.Context) (err error) {
	if s.settings.Warehouse == "" {
		s.warehouse, err = warehouse.OpenDuckDB(ctx, warehouse.DuckDBOptions{
			Path: s.dir.Warehouse(), Archive: s.dir.Archive(), MemoryBytes: s.budget.warehouse, Threads: queryThreads(s.budget.warehouse), Log: s.log,
		})
	} else {
		if _, err := os.Stat(s.dir.Warehouse()); err == nil {
			return fmt.Errorf("the clicks in %s would be neither shown nor erased; move them to the warehouse with jaunt migrate, "+
				"or remove that file to go on without them", s.dir.Warehouse())
		}
		s.warehouse, err = warehouse.OpenClickHouse(ctx, warehouse.ClickHouseOptions{
			URL: s.settings.Warehouse, Installation: s.secrets.Installation(), Scratch: s.dir.Scratch(),
			Region: s.settings.Region, MemoryBytes: s.budget.warehouse, Log: s.log,
		})
	}
	if err == nil {
		s.onStop(s.warehouse.Close)
	}
	return err
}

// queryThreads leaves half of the cores to redirects, but takes two if there are two. Each thread needs its own memory.
func queryThreads(memoryBytes int64) int {
	const bytesPerThread = 64 << 20
	cores := runtime.GOMAXPROCS(0)
	return min(max(cores/2, min(cores, 2)), int(memoryBytes/bytesPerThread))
}

func (s *Server) startAnalytics(ctx context.Context) error {
	options := stats.Options{
		Guard: s.services.Spaces, Links: s.services.Links, Domains: s.domains, Store: s.store, Warehouse: s.warehouse,
		Pipeline: s.clicks, Leases: s.leases, Timeout: s.settings.QueryTimeout, Retention: s.settings.ClickRetention,
		Deaf: !s.settings.Roles.Redirect && s.settings.NATS == "",
	}
	switch engine := s.warehouse.(type) {
	case *warehouse.DuckDB:
		options.Local = engine
		if err := s.openClickStorage(engine); err != nil {
			return err
		}
	case *warehouse.ClickHouse:
		options.Shared = engine
	}
	s.services.Stats = stats.New(options)
	if s.exchange != nil {
		if err := s.startGathering(ctx); err != nil {
			return err
		}
	}
	// The node that takes an erasure sees it through, and a worker takes up what a dead one has left.
	if s.settings.Roles.API || s.settings.Roles.Worker {
		s.runUntilStop(ctx, func(ctx context.Context) { s.services.Stats.Keep(ctx, s.log) })
	}
	return nil
}

// openClickStorage calls no server, so a start does not depend on the bucket. The journal's ID tells this node from
// the others, and comes back with a restored folder.
func (s *Server) openClickStorage(engine *warehouse.DuckDB) error {
	if s.settings.ClickBucket == "" {
		if files, place, _ := engine.SentArchives(); files > 0 { // An erasure reports a marker that cannot be read.
			s.log.Warn("without click-storage, erasures cannot reach the files that have moved there", "files", files, "place", place)
		}
		return nil
	}
	storage, err := bucket.Open(s.settings.ClickBucket)
	if err == nil {
		engine.SendArchivesTo(storage, s.secrets.Installation()+"/"+s.clicks.Journal())
	}
	return err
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
