// Package migrate moves a data folder's records and clicks to the engines of a cluster.
package migrate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/upgrade"
	"github.com/jaunt/jaunt/internal/warehouse"
)

type migration struct {
	settings     config.Settings
	dir          *datadir.Dir
	installation string
	log          *slog.Logger
	reports      rarely.Gate
	copied       map[string]int64
	// spent are the files whose copies are verified.
	spent []string
}

// Run copies to the settings' database and warehouse, and returns how many rows each table has there. The source is
// put aside before the copy may be served, so that the two can never give out the same code.
func Run(ctx context.Context, settings config.Settings, stderr io.Writer) (copied map[string]int64, err error) {
	if err := datadir.Require(settings.Data); err != nil {
		return nil, err
	}
	m := &migration{settings: settings, log: slog.New(slog.NewTextHandler(stderr, nil))}
	// The files that are copied are brought up to this release's formats first.
	folder := upgrade.Options{Copy: settings.UpgradeCopy, Log: m.log}
	if _, err := upgrade.Admit(ctx, settings.Data, folder); err != nil {
		return nil, err
	}
	if m.dir, err = datadir.Open(settings.Data); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, m.dir.Close()) }()
	if m.installation, err = m.dir.Installation(); err != nil {
		return nil, err
	} else if m.installation == "" {
		return nil, fmt.Errorf("no server has used the folder %s; name the right one with --data", settings.Data)
	}

	if err := upgrade.Prepare(ctx, m.dir, folder); err != nil {
		return nil, err
	}

	m.copied = map[string]int64{}
	for _, step := range []func(context.Context) error{m.copyClicks, m.copyRecords, m.putAside, m.finish} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return m.copied, nil
}

func (m *migration) target() store.Options {
	return store.Options{URL: m.settings.Database, Log: m.log}
}

func (m *migration) copyRecords(ctx context.Context) error {
	if m.settings.Database == "" || !datadir.Exists(m.dir.Records()) {
		return nil
	}
	copied, err := store.Copy(ctx, store.Options{Path: m.dir.Records(), Log: m.log}, m.target(), m.report)
	if errors.Is(err, store.ErrNoInstallation) {
		return nil // A start without --database has left an empty file.
	} else if err != nil {
		return fmt.Errorf("copy the records: %w", err)
	}
	maps.Copy(m.copied, copied.Rows)
	m.spent = append(m.spent, m.dir.Records())
	return m.dir.SaveCopy(copied.Token)
}

func (m *migration) putAside(context.Context) error {
	if len(m.spent) == 0 {
		return nil
	}
	// The name keeps a start without --warehouse from making a new DuckDB.
	if slices.Contains(m.spent, m.dir.Warehouse()) {
		if _, err := m.dir.MakeNode(); err != nil {
			return err
		}
	}
	folder, err := m.dir.PutAside(m.spent)
	if err == nil {
		m.log.Info("the copy is verified; remove the old files once you need them no more", "folder", folder)
	}
	return err
}

func (m *migration) finish(ctx context.Context) error {
	token, err := m.dir.Copy()
	if err != nil || m.settings.Database == "" {
		return err
	}
	return store.FinishCopy(ctx, m.target(), m.installation, token)
}

func (m *migration) copyClicks(ctx context.Context) (err error) {
	if m.settings.Warehouse == "" || !datadir.Exists(m.dir.Warehouse()) {
		return nil
	}
	name, err := m.dir.Migration()
	if err != nil {
		return err
	}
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
	tables, err := warehouse.Copy(ctx, from, name, to, m.report)
	if err != nil {
		return fmt.Errorf("copy the clicks: %w", err)
	}
	if files, place, err := from.SentArchives(); err != nil {
		return err
	} else if files > 0 {
		m.log.Warn("the files of old clicks stay in the click storage, where erasures will no longer reach them", "files", files, "place", place)
	}
	maps.Copy(m.copied, tables)
	m.spent = append(m.spent, m.dir.Archive(), m.dir.Warehouse(), m.dir.MigrationPath())
	return nil
}

func (m *migration) report(table string, rows int64) {
	if m.reports.Open(time.Now(), 5*time.Second) {
		m.log.Info("copying", "table", table, "rows", rows)
	}
}
