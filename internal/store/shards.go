package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// Errors reach the caller, and transactions the shards. A session keeps its connections to them, and they drop one
	// that has gone silent. Whole queries are not handed down, which would leave out their locks.
	spiderSession = `SET spider_force_commit = 0, spider_error_read_mode = 0, spider_error_write_mode = 0,
		spider_sync_trx_isolation = 1, spider_sync_autocommit = 1, spider_conn_recycle_mode = 2,
		spider_wait_timeout = 60, spider_disable_group_by_handler = 1, tx_isolation = 'READ-COMMITTED'`
	// Commits have two phases. Each has an ID of its own, so that none can roll back what an earlier one left prepared.
	// The ping replaces a connection that a shard has closed meanwhile.
	spiderWriting = spiderSession + ", spider_internal_xa = 1, spider_internal_xa_id_type = 1, spider_ping_interval_at_trx_start = 0"
	spiderReading = spiderSession + ", spider_internal_xa = 0, spider_ping_interval_at_trx_start = 1"

	// No server sees a deadlock that spans shards, so only a time-out ends it.
	longestLockWait = 5
)

// shards is what lies behind a Spider node.
type shards struct {
	servers shardServers
	// db is for following and finishing commits, which must wait for neither writes nor slow reads.
	db  *sql.DB
	log *slog.Logger
	// halfCommitted says that a commit waits for a shard to come back.
	halfCommitted atomic.Bool

	finishing sync.Mutex
	// seenBy has, for each listed commit, a statement that began after it was listed.
	seenBy map[xid]int64
}

// session is a connector whose connections begin with a statement.
type session struct {
	driver.Connector
	statement string
}

func (s session) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := s.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, s.statement, nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// findShards makes the engine a sharded one, if the database was set up as that.
func (e *engine) findShards(ctx context.Context, o *Options) error {
	var servers shardServers
	err := e.each(ctx, e.reads, "SELECT server FROM shards ORDER BY number", nil, func(rows *sql.Rows) error {
		servers = append(servers, "")
		return rows.Scan(&servers[len(servers)-1])
	})
	const noSuchTable = 1146
	switch _, parameters, _ := strings.Cut(o.URL, "?"); {
	case isMySQLError(err, noSuchTable):
		return nil
	case err != nil:
		return err
	case len(servers) == 0:
		return errors.New("its table shards is empty; run the Spider node's script from jaunt shards again")
	case !e.primary.alone() || o.ReplicasURL != "":
		return errors.New("a sharded database takes one host and no replicas, since only its one Spider node knows which commits are whole")
	default:
		if err := refuseSpiderParameters(parameters); err != nil {
			return err
		}
	}
	_, _ = e.reads.Close(), e.writes.Close()
	reading := session{e.primary, spiderReading}
	e.writes, e.reads = newPool(session{e.primary, spiderWriting}, serverWriters), newPool(reading, serverReaders)
	e.shards = &shards{servers: servers, db: newPool(reading, 4), log: o.Log}
	return nil
}

func refuseSpiderParameters(parameters string) error {
	values, err := url.ParseQuery(parameters)
	for name := range values {
		if strings.Contains(spiderWriting, " "+strings.ToLower(name)+" =") {
			return fmt.Errorf("remove %s from the URL: Jaunt sets up its sessions itself, so that commits across shards are atomic", name)
		}
	}
	return err
}

// prepare refuses settings that no session can mend, and finishes the commits that a crash has left.
func (s *shards) prepare(ctx context.Context) error {
	var twoPhases, synced, seesAll bool
	err := s.db.QueryRowContext(ctx, `SELECT @@spider_support_xa, @@aria_group_commit <> 'soft',
		EXISTS (SELECT 1 FROM information_schema.user_privileges
			WHERE privilege_type = 'PROCESS' AND REPLACE(grantee, '''', '') = REPLACE(CURRENT_USER(), '''', ''))`).Scan(&twoPhases, &synced, &seesAll)
	switch {
	case err != nil:
		return fmt.Errorf("ask Spider for its settings: %w", err)
	case !twoPhases:
		return errors.New("spider_support_xa is off, so a commit could reach some shards and not others")
	case !synced:
		return errors.New("aria_group_commit is soft, so Spider could forget a commit that some shards have made")
	case !seesAll:
		return errors.New("the user lacks the PROCESS privilege, and so cannot tell a running commit from an abandoned one")
	}
	for i, server := range s.servers {
		var flush, lockWait int
		err := s.ask(ctx, server, "SELECT @@innodb_flush_log_at_trx_commit, @@innodb_lock_wait_timeout", "a INT, b INT",
			func(rows *sql.Rows) error { return rows.Scan(&flush, &lockWait) })
		switch {
		case err != nil:
			return fmt.Errorf("shard %d: %w", i+1, err)
		case flush == 0 || flush == 2:
			return fmt.Errorf("shard %d: set innodb_flush_log_at_trx_commit to 1, or a crash could lose its part of a commit", i+1)
		case lockWait > longestLockWait:
			return fmt.Errorf("shard %d: set innodb_lock_wait_timeout to %d or less, since nothing else ends a deadlock across shards", i+1, longestLockWait)
		}
	}
	return s.finishAbandoned(ctx)
}

// ask runs a query on one shard, whose rows must fit the columns.
func (s *shards) ask(ctx context.Context, server, query, columns string, visit func(*sql.Rows) error) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	for _, statement := range []string{"CREATE OR REPLACE TEMPORARY TABLE answer (" + columns + ") ENGINE=MEMORY", onShard(server, query, "answer")} {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return eachRow(ctx, conn, "SELECT * FROM answer", nil, visit)
}

// feedReads is the follower's pool. On the writer's, Spider would commit each read in two phases.
func (e *engine) feedReads() *sql.DB {
	if e.shards == nil {
		return e.writes
	}
	return e.shards.db
}

// awaitingCommits ends a SELECT in a transaction. Shards commit one after the other, so a read that took no lock could
// miss a part of a commit whose other part the transaction has seen.
func (e *engine) awaitingCommits() string {
	if e.shards == nil {
		return ""
	}
	return " LOCK IN SHARE MODE"
}
