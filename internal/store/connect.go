package store

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"time"
)

const (
	connectTimeout = 5 * time.Second
	serverReaders  = 16
	// Connections close before a server's own limit on idling would close them.
	maxIdleTime = 30 * time.Second
)

// connect also returns a name for the database that gives no password away.
func connect(o *Options) (e *engine, name string, err error) {
	if o.URL == "" {
		e, err = openSQLite(o)
		return e, o.Path, err
	}
	address, err := url.Parse(o.URL)
	if err != nil {
		return nil, "server", errors.New("its address is not a URL")
	}
	switch name = address.Scheme + "://" + address.Host + address.Path; address.Scheme {
	case "postgres", "postgresql":
		e, err = openPostgres(o.URL)
	case "mysql", "mariadb":
		e, err = openMySQL(address, o.Log)
	default:
		err = fmt.Errorf("there is no engine %q", address.Scheme)
	}
	return e, name, err
}

// onServer gives the writer and the feed's follower a pool of their own, so that slow reads hold up neither.
func onServer(d *dialect, connector driver.Connector) *engine {
	pool := func(size int) *sql.DB {
		db := sql.OpenDB(connector)
		db.SetMaxOpenConns(size)
		db.SetMaxIdleConns(size)
		db.SetConnMaxIdleTime(maxIdleTime)
		return db
	}
	return &engine{dialect: d, writes: pool(4), reads: pool(serverReaders)}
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
