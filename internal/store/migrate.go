package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"log/slog"

	"github.com/pressly/goose/v3"
)

// migrations lists each version's new tables, from version 1. A released one never changes.
var migrations = []func() []tableSchema{firstTables, secondTables, thirdTables, fourthTables, fifthTables}

func (e *engine) migrate(ctx context.Context, log *slog.Logger) error {
	lock, err := e.writes.Conn(ctx)
	if err != nil {
		return err
	}
	// Reporting the connection as bad closes it, and with it the lock, where Close would keep both in the pool.
	defer func() { _ = lock.Raw(func(any) error { return driver.ErrBadConn }) }()
	if warning, err := e.inspect(ctx, lock); err != nil {
		return err
	} else if warning != "" {
		log.Warn("the database server may lose acknowledged writes in a power loss", "cause", warning)
	}
	if e.shards != nil {
		if err := e.shards.prepare(ctx); err != nil {
			return err
		}
	}
	unlock := func() {}
	if e.galera = e.shared && e.primary.galera.Load(); e.galera {
		unlock, err = e.joinGalera(ctx)
	} else {
		err = e.lockMigrations(ctx, lock)
	}
	if err != nil {
		return fmt.Errorf("wait for another process's migration: %w", err)
	}
	defer unlock()

	// A version's filling follows its statements, and brings stored rows up to it.
	fillings := map[int]func(context.Context, *sql.Tx) error{4: e.indexStoredLinks}
	var steps []*goose.Migration
	for i, tables := range migrations {
		var statements []string
		for _, t := range tables() {
			statements = append(statements, e.createTable(t)...)
		}
		steps = append(steps, goose.NewGoMigration(int64(i+1), &goose.GoFunc{RunTx: runAll(statements, fillings[i+1])}, nil))
	}
	provider, err := goose.NewProvider(e.goose, e.writes, nil,
		goose.WithGoMigrations(steps...), goose.WithDisableGlobalRegistry(true), goose.WithTableName("schema_versions"))
	if err != nil {
		return err
	}
	version, err := provider.GetDBVersion(ctx)
	if err != nil {
		return err
	}
	if version > int64(len(migrations)) {
		return fmt.Errorf("it has format version %d, from a newer release; this one knows up to %d", version, len(migrations))
	}
	if e.shared && version > 0 && version < int64(len(migrations)) {
		log.Warn("migrating the database, of which Jaunt keeps no copy; no older release will start on it afterwards",
			"from_format", version, "to_format", len(migrations))
	}
	_, err = provider.Up(ctx)
	return err
}

func (e *engine) createTable(t tableSchema) []string {
	if e.shards == nil {
		return t.create(e.dialect)
	}
	return append(e.shards.servers.holding(t.name).running(t.create(e.dialect)[0]), e.shards.servers.spiderTable(t))
}

func runAll(statements []string, fill func(context.Context, *sql.Tx) error) func(context.Context, *sql.Tx) error {
	return func(ctx context.Context, tx *sql.Tx) error {
		for _, statement := range statements {
			if _, err := tx.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		if fill == nil {
			return nil
		}
		return fill(ctx, tx)
	}
}
