package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/integrity"
	"github.com/jaunt/jaunt/internal/journal"
	"github.com/jaunt/jaunt/internal/lease"
	"github.com/jaunt/jaunt/internal/stats"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/warehouse"
)

func (s *Server) startIntegrity(context.Context) error {
	counters := s.counterCheck(s.services.Stats)
	counters.Flush = s.clicks.Flush
	s.services.Integrity = &integrity.Service{Store: s.store, Counters: counters, Log: s.log}
	return nil
}

func (s *Server) counterCheck(statistics *stats.Service) *integrity.Counters {
	shared := s.settings.Warehouse != ""
	return &integrity.Counters{
		Store: s.store, Warehouse: s.warehouse, InTurn: statistics.InTurn,
		Shared: shared, MayHaveSiblings: !shared && s.settings.Database != "", Regions: s.settings.Region != 0,
	}
}

// Check checks the data folder of a server that is stopped. It opens only the database and the warehouse, since a
// damaged installation may not start, and it neither creates nor upgrades the database.
func Check(ctx context.Context, settings config.Settings, o integrity.Options, stderr io.Writer) (_ *integrity.Report, err error) {
	log := slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	s := &Server{settings: settings, budget: divide(&settings), log: log}
	defer func() { err = errors.Join(err, s.Stop()) }()
	if err := s.openStoppedRecords(ctx); err != nil {
		return nil, err
	}
	service := &integrity.Service{Store: s.store, Log: log}
	service.Counters, service.WarehouseErr = s.openStoppedClicks(ctx)
	check, err := service.Begin(access.Caller{Admin: true}, o)
	if err != nil {
		return nil, err
	}
	return check.Run(ctx)
}

func (s *Server) openStoppedRecords(ctx context.Context) (err error) {
	if err := datadir.Require(s.settings.Data); err != nil {
		return fmt.Errorf("%w. To check a running server, set JAUNT_URL and JAUNT_KEY", err)
	}
	if s.dir, err = datadir.Open(s.settings.Data); err != nil {
		return err
	}
	s.onStop(s.dir.Close)
	if _, err := os.Stat(s.dir.Records()); err != nil && s.settings.Database == "" {
		return fmt.Errorf("%s is missing; if the records are on a server, give --database or --config", s.dir.Records())
	}
	options := store.Options{
		URL: s.settings.Database, ReplicasURL: s.settings.DatabaseReplicas, Path: s.dir.Records(), CacheBytes: s.budget.pages, Log: s.log,
	}
	if current, err := store.IsCurrent(ctx, options); err != nil {
		return err
	} else if !current {
		return errors.New("the database is from an earlier release, and a check does not upgrade it; start the server once, and check then")
	}
	if s.store, err = store.Open(ctx, options); err != nil {
		return err
	}
	s.onStop(s.store.Close)
	if s.secrets, _, err = s.store.Secrets(ctx); err != nil {
		return fmt.Errorf("read the installation's secrets: %w", err)
	}
	if marked, err := s.dir.Installation(); err != nil {
		return err
	} else if marked != s.secrets.Installation() {
		return fmt.Errorf("the data folder %s was not used with this database; give the --data and --database that go together", s.settings.Data)
	}
	state, err := s.store.RegionState(ctx)
	s.settings.Region = state.Region
	return err
}

func (s *Server) openStoppedClicks(ctx context.Context) (*integrity.Counters, error) {
	if s.settings.Warehouse == "" {
		if err := requireCurrentClicks(ctx, s.dir.Warehouse(), s.log); err != nil {
			return nil, err
		}
	}
	if err := s.openWarehouse(ctx); err != nil {
		return nil, err
	}
	// Other nodes may be running.
	turns := stats.Options{Leases: lease.New(s.store, s.log)}
	if shared, is := s.warehouse.(*warehouse.ClickHouse); is {
		if turns.Shared = shared; s.settings.Region != 0 {
			turns.Leases = shared.Leases()
		}
	}
	counters := s.counterCheck(stats.New(turns))
	var err error
	counters.Unread, err = journal.HoldsRecords(s.dir.Journal())
	return counters, err
}

// requireCurrentClicks refuses a DuckDB file that opening would make or migrate.
func requireCurrentClicks(ctx context.Context, path string, log *slog.Logger) error {
	if file, err := os.Stat(path); err != nil || file.Size() == 0 {
		return fmt.Errorf("%s is missing or empty; if the clicks are on a server, give --warehouse or --config", path)
	}
	format, err := warehouse.FormatOf(ctx, path)
	if warehouse.IsTorn(err) {
		if err := warehouse.Mend(ctx, path, log); err != nil {
			return err
		}
		format, err = warehouse.FormatOf(ctx, path)
	}
	// Opening says best what is wrong with a file whose format cannot be read.
	if err == nil && format < warehouse.Format() {
		return fmt.Errorf("%s is from an earlier release, and a check does not upgrade it; start the server once, and check then", path)
	}
	return nil
}
