package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"
)

var mysqlDialect = &dialect{
	goose: goose.DialectMySQL, shared: true, inlineIndexes: true,
	// The default level would lock the gaps around absent keys, so that any two claims could deadlock.
	isolation: sql.LevelReadCommitted,
	insert:    "INSERT INTO ", lockRows: " FOR UPDATE", indexHint: " FORCE INDEX (%s)",
	upsert:   func([]string) string { return " ON DUPLICATE KEY UPDATE " },
	proposed: func(column string) string { return "VALUES(" + column + ")" },
	// Text is stored as bytes, since collations ignore case or trailing spaces, and differ between the two makers.
	columnType: func(c column) string {
		if c.kind == keyText {
			return fmt.Sprintf("VARBINARY(%d)", c.maxBytes)
		}
		return map[columnKind]string{number: "BIGINT", longText: "MEDIUMBLOB", binary: "MEDIUMBLOB"}[c.kind]
	},
	tableOptions: func(tableSchema) string { return " ENGINE=InnoDB ROW_FORMAT=DYNAMIC" },
	inspect: func(ctx context.Context, conn *sql.Conn) (warning string, err error) {
		var flush int
		if err = conn.QueryRowContext(ctx, "SELECT @@innodb_flush_log_at_trx_commit").Scan(&flush); flush == 0 || flush == 2 {
			warning = "innodb_flush_log_at_trx_commit is not 1"
		}
		return warning, err
	},
	lockMigrations: lockMySQL,
	role:           mysqlRole,
	classify:       classifyMySQL,
}

func lockMySQL(ctx context.Context, conn *sql.Conn) error {
	// The connection idles for as long as the migration takes.
	if _, err := conn.ExecContext(ctx, "SET wait_timeout = 86400"); err != nil {
		return err
	}
	for granted := false; !granted; {
		// A lock's name counts for the whole server, and has at most 64 characters.
		if err := conn.QueryRowContext(ctx, "SELECT GET_LOCK(CONCAT('jaunt:', LEFT(DATABASE(), 58)), 10)").Scan(&granted); err != nil {
			return err
		}
	}
	return nil
}

func classifyMySQL(err error) trouble {
	failure, answered := errors.AsType[*mysql.MySQLError](err)
	if !answered {
		if errors.Is(err, mysql.ErrInvalidConn) {
			return unreachable
		}
		return classifyNetwork(err)
	}
	switch failure.Number {
	case 1020, 1062, 1205, 1213: // row changed, duplicate key, lock wait, deadlock
		return contended
	case 1021, 1114: // disk full, table full
		return outOfSpace
	case 1040, 1045, 1047, 1053, 1180, 1203, 1290, 1317, 1836, 1927, 4031: // connections, access, shutdown, commit, read-only, killed, idle
		return unreachable
	case 1158, 1159, 1160, 1161, 1429, 2006, 2013, 12701: // Spider has lost a shard, or cannot reach it
		return unreachable
	}
	return unexpected
}

func isMySQLError(err error, number uint16) bool {
	failure, answered := errors.AsType[*mysql.MySQLError](err)
	return answered && failure.Number == number
}

func mysqlRole(ctx context.Context, conn driver.Conn) (role, error) {
	settings, err := pairs[string, string](ctx, conn, "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('read_only', 'server_id', 'wsrep_on')")
	r := role{writable: settings["read_only"] == "OFF", serverID: settings["server_id"], galera: settings["wsrep_on"] == "ON"}
	if err != nil || !r.galera {
		return r, err
	}
	status, err := pairs[string, string](ctx, conn, "SHOW GLOBAL STATUS WHERE Variable_name IN ('wsrep_ready', 'wsrep_local_state_comment')")
	r.writable, r.synced = r.writable && status["wsrep_ready"] == "ON", status["wsrep_local_state_comment"] == "Synced"
	return r, err
}

func mysqlHost(address *url.URL, log *slog.Logger) (*host, error) {
	// The driver would send it as a variable to set, and the server would quote it in its refusal.
	if address.Query().Has("password") {
		return nil, errors.New("the password belongs before the host, as in mysql://user:password@host/db")
	}
	config, err := mysql.ParseDSN("/?" + address.Query().Encode())
	if err != nil {
		return nil, fmt.Errorf("the address has a bad parameter: %w", err)
	}
	config.User, config.DBName = address.User.Username(), strings.TrimPrefix(address.Path, "/")
	config.Passwd, _ = address.User.Password()
	config.Net, config.Addr = "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "3306"))
	// Parsing has set up TLS for the default host. The connector does so again for the real one.
	config.TLS = nil
	config.Timeout, config.DialFunc = cmp.Or(config.Timeout, connectTimeout), severable(new(net.Dialer).DialContext)
	// A commit takes no context, so only these end one that gets no answer.
	config.ReadTimeout, config.WriteTimeout = cmp.Or(config.ReadTimeout, 4*statementTimeout), cmp.Or(config.WriteTimeout, statementTimeout)
	// This saves two round trips for each statement.
	config.InterpolateParams, config.RejectReadOnly = true, true
	config.Logger = slog.NewLogLogger(log.Handler(), slog.LevelDebug)
	// Nothing is cut to fit, and a node that hangs in a transaction does not keep its locks.
	session := map[string]string{"sql_mode": "'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'", "wait_timeout": "60", "autocommit": "1"}
	maps.Copy(session, config.Params)
	config.Params = session
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return &host{name: config.Addr, connector: connector, connectTimeout: config.Timeout}, nil
}
