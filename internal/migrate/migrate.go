// Package migrate moves a data folder's records and clicks to the engines of a cluster.
package migrate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/warehouse"
)

type migration struct {
	settings     config.Settings
	dir          *datadir.Dir
	installation string
	log          *slog.Logger
	reports      rarely.Gate
}

// Run copies to the settings' database and warehouse, and returns how many rows each table has there. The source is
// put aside before the copy may be served, so that the two can never give out the same code.
func Run(ctx context.Context, settings config.Settings, stderr io.Writer) (copied map[string]int64, err error) {
	if !exists(settings.Data) {
		return nil, fmt.Errorf("there is no data folder %s; name it with --data", settings.Data)
	}
	m := &migration{settings: settings, log: slog.New(slog.NewTextHandler(stderr, nil))}
	if m.dir, err = datadir.Open(settings.Data); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, m.dir.Close()) }()
	if m.installation, err = m.dir.Installation(); err != nil {
		return nil, err
	} else if m.installation == "" {
		return nil, fmt.Errorf("no server has used the folder %s; name the right one with --data", settings.Data)
	}

	copied = map[string]int64{}
	var moved []string
	if settings.Warehouse != "" && exists(m.dir.Warehouse()) {
		if err := m.copyClicks(ctx, copied); err != nil {
			return nil, fmt.Errorf("copy the clicks: %w", err)
		}
		moved = append(moved, m.dir.Archive(), m.dir.Warehouse())
	}
	target := store.Options{URL: settings.Database, Log: m.log}
	if settings.Database != "" && exists(m.dir.Records()) {
		tables, err := store.Copy(ctx, store.Options{Path: m.dir.Records(), Log: m.log}, target, m.report)
		if err != nil {
			return nil, fmt.Errorf("copy the records: %w", err)
		}
		maps.Copy(copied, tables)
		moved = append(moved, m.dir.Records())
	}
	if len(moved) > 0 {
		folder, err := m.dir.PutAside(moved)
		if err != nil {
			return nil, err
		}
		m.log.Info("the copy is verified; remove the old files once you need them no more", "folder", folder)
	}
	if settings.Database != "" {
		err = store.FinishCopy(ctx, target, m.installation)
	}
	return copied, err
}

func (m *migration) copyClicks(ctx context.Context, copied map[string]int64) (err error) {
	memory := max(m.settings.MemoryBytes/2, 64<<20)
	from, err := warehouse.OpenDuckDB(ctx, warehouse.DuckDBOptions{Path: m.dir.Warehouse(), Archive: m.dir.Archive(), MemoryBytes: memory, Log: m.log})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, from.Close()) }()
	if err := from.SettleArchives(ctx); err != nil {
		return err
	}
	to, err := warehouse.OpenClickHouse(ctx, warehouse.ClickHouseOptions{
		URL: m.settings.Warehouse, Installation: m.installation, Scratch: m.dir.Scratch(), Log: m.log,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, to.Close()) }()
	tables, err := warehouse.Copy(ctx, from, to, m.report)
	maps.Copy(copied, tables)
	return err
}

func (m *migration) report(table string, rows int64) {
	if m.reports.Open(time.Now(), 5*time.Second) {
		m.log.Info("copying", "table", table, "rows", rows)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}
