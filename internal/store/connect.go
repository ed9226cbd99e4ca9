package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"time"

	"github.com/jaunt/jaunt/internal/hostlist"
)

const (
	connectTimeout = 5 * time.Second
	serverReaders  = 16
	serverWriters  = 4
	// Connections close before a server's own limit on idling would close them.
	maxIdleTime = 30 * time.Second
)

// connect also returns a name for the database that gives no password away.
func connect(ctx context.Context, o *Options) (e *engine, name string, err error) {
	if o.URL == "" {
		e, err = openSQLite(o)
		return e, o.Path, err
	}
	d, hosts, name, err := readAddress(o.URL, o.Log)
	if err != nil {
		return nil, name, err
	}
	p, err := findPrimary(ctx, d, hosts, o.Log)
	if err != nil {
		return nil, name, err
	}
	// The writer and the feed's follower have a pool of their own, so that slow reads hold up neither.
	e = &engine{dialect: d, primary: p, writes: newPool(p, serverWriters), reads: newPool(p, serverReaders)}
	if d == mysqlDialect {
		if err := e.findShards(ctx, o); err != nil {
			return nil, name, errors.Join(err, e.close())
		}
	}
	return e, name, nil
}

func readAddress(text string, log *slog.Logger) (d *dialect, hosts []*host, name string, err error) {
	addresses, err := hostlist.Split(text)
	if err != nil {
		return nil, nil, "server", err
	}
	switch scheme := addresses[0].Scheme; scheme {
	case "postgres", "postgresql":
		d = postgresDialect
		hosts, err = postgresHosts(text)
	case "mysql", "mariadb":
		d, hosts = mysqlDialect, make([]*host, len(addresses))
		for i := 0; i < len(hosts) && err == nil; i++ {
			hosts[i], err = mysqlHost(addresses[i], log)
		}
	default:
		err = fmt.Errorf("there is no engine %q", scheme)
	}
	return d, hosts, hostlist.Name(addresses), err
}

func newPool(connector driver.Connector, size int) *sql.DB {
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	db.SetConnMaxIdleTime(maxIdleTime)
	return db
}

func classifyNetwork(err error) trouble {
	if _, failed := errors.AsType[net.Error](err); failed {
		return unreachable
	}
	// A transaction is done before its commit when its time has run out.
	for _, broken := range [...]error{io.EOF, io.ErrUnexpectedEOF, driver.ErrBadConn, sql.ErrConnDone, sql.ErrTxDone} {
		if errors.Is(err, broken) {
			return unreachable
		}
	}
	return unexpected
}
