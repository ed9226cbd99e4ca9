package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// Every statement has an index, and a prepared one must not keep a scan that was planned while its table was small.
// Every join looks up a few rows by their key, where a merge or a hash would read the whole table.
// A node that hangs in a transaction must not keep its locks, and a commit must be on disk when it is answered.
const postgresSession = `SET enable_seqscan = off; SET jit = off; SET plan_cache_mode = force_generic_plan;
SET enable_mergejoin = off; SET enable_hashjoin = off;
SET default_transaction_isolation = 'read committed'; SET idle_in_transaction_session_timeout = '30s';
SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`

var postgresDialect = &dialect{
	goose: goose.DialectPostgres, shared: true, numbered: true,
	insert: "INSERT INTO ", lockRows: " FOR UPDATE", upsert: onConflict, proposed: excluded,
	columnType: func(c column) string {
		return map[columnKind]string{number: "BIGINT", keyText: `TEXT COLLATE "C"`, longText: "TEXT", binary: "BYTEA"}[c.kind]
	},
	tableOptions: func(tableSchema) string { return "" },
	inspect: func(ctx context.Context, conn *sql.Conn) (warning string, err error) {
		var encoding, fsync string
		err = conn.QueryRowContext(ctx, "SELECT current_setting('server_encoding'), current_setting('fsync')").Scan(&encoding, &fsync)
		if err == nil && encoding != "UTF8" && encoding != "SQL_ASCII" {
			return "", fmt.Errorf("its encoding is %s, which cannot hold all text; create it with ENCODING 'UTF8'", encoding)
		}
		if fsync == "off" {
			warning = "fsync is off"
		}
		return warning, err
	},
	lockMigrations: func(ctx context.Context, conn *sql.Conn) error {
		_, err := conn.ExecContext(ctx, "SELECT pg_advisory_lock(hashtext('jaunt migrations'))")
		return err
	},
	role:     postgresRole,
	classify: classifyPostgres,
}

func classifyPostgres(err error) trouble {
	if _, failed := errors.AsType[*pgconn.ConnectError](err); failed {
		return unreachable
	}
	failure, answered := errors.AsType[*pgconn.PgError](err)
	if !answered {
		if pgconn.SafeToRetry(err) || errors.Is(err, pgconn.ErrConnClosed) {
			return unreachable
		}
		return classifyNetwork(err)
	}
	switch failure.Code {
	case "23505", "40001", "40P01", "55P03": // duplicate key, serialisation, deadlock, lock not available
		return contended
	case "53100":
		return outOfSpace
	case "25006", "25P03": // read-only, idle for too long
		return unreachable
	}
	for _, class := range [...]string{"08", "53", "57", "58"} { // connection, resources, operator, system
		if strings.HasPrefix(failure.Code, class) {
			return unreachable
		}
	}
	return unexpected
}

func postgresRole(ctx context.Context, conn driver.Conn) (r role, err error) {
	settings, err := pairs[string, string](ctx, conn, "SELECT 'read_only', current_setting('transaction_read_only')")
	if r.writable = settings["read_only"] == "off"; !r.writable {
		return r, err
	}
	// The name of a log file starts with its timeline, which each promotion raises.
	log, err := pairs[string, string](ctx, conn, "SELECT 'timeline', left(pg_walfile_name(pg_current_wal_lsn()), 8)")
	if err != nil && classifyPostgres(err) == unexpected && ctx.Err() == nil {
		return r, nil // Not every service that speaks the protocol has such a log.
	}
	r.timeline = log["timeline"]
	return r, err
}

func postgresHosts(address string) (hosts []*host, err error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		// The error quotes the address, and hides only some of the ways to write a password.
		if bad, quotes := errors.AsType[*pgconn.ParseConfigError](err); quotes {
			bad.ConnString = ""
		}
		return nil, fmt.Errorf("the address has a bad part: %s", strings.TrimPrefix(err.Error(), "cannot parse ``: "))
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	config.RuntimeParams["client_encoding"], config.DialFunc = "UTF8", severable(config.DialFunc)
	setUp := stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, postgresSession)
		return err
	})
	// Otherwise each pooled connection that a brief outage broke would fail one request after it.
	verify := stdlib.OptionShouldPing(func(_ context.Context, p stdlib.ShouldPingParams) bool {
		return p.IdleDuration > time.Second || stirred(p.Conn.PgConn().Conn())
	})
	// The driver lists a host once for each way to try it, such as with and without TLS.
	ways := append([]*pgconn.FallbackConfig{{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}}, config.Fallbacks...)
	for len(ways) > 0 {
		first, count := ways[0], 1
		for count < len(ways) && ways[count].Host == first.Host && ways[count].Port == first.Port {
			count++
		}
		own := config.Copy()
		own.Host, own.Port, own.TLSConfig, own.Fallbacks, ways = first.Host, first.Port, first.TLSConfig, ways[1:count], ways[count:]
		_, name := pgconn.NetworkAddress(first.Host, first.Port)
		hosts = append(hosts, &host{name: name, connector: stdlib.GetConnector(*own, setUp, verify), connectTimeout: config.ConnectTimeout})
	}
	return hosts, nil
}
