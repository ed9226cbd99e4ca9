package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/sony/gobreaker/v2"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	// A server that takes longer to answer a ping counts as down.
	pingWithin = 3 * time.Second
	// writeWithin bounds an insert, here and on the server, which otherwise waits five minutes for a writer that has died.
	writeWithin = 30 * time.Second
	// After so many failed pings in a row, calls fail at once, but for one ping a second.
	failuresToTrip = 3
	// The pool has twice as many connections, so that queries cannot starve the writes.
	maxSharedQueries  = 8
	maxStatementBytes = 16 << 20
)

// These are codes of ClickHouse's exceptions.
const queryIDInUse, memoryLimitExceeded = 216, 241

type ClickHouseOptions struct {
	URL string
	// Installation names the records that the clicks refer to. A database that holds those of another is refused.
	Installation string
	// Region is 0 for an installation without regions.
	Region region.ID
	// Scratch is the folder that Parquet exports pass through. It is emptied.
	Scratch string
	// MemoryBytes bounds the rows of a report, and defaults to 256 MiB.
	MemoryBytes int64
	Log         *slog.Logger
}

// ClickHouse keeps the clicks of any number of nodes on one server. It is safe for concurrent use.
type ClickHouse struct {
	*scratch
	options  ClickHouseOptions
	conn     driver.Conn
	database string
	breaker  *gobreaker.CircuitBreaker[struct{}]
	querying chan struct{}
	// prepared says that the tables have been found or made, and modern that the server is of 2022 or later.
	prepared, modern atomic.Bool
	senders          senders
	// leasable says that the table of leases has been found or made, and identity is nil until Identity has read it.
	leasable atomic.Bool
	identity atomic.Pointer[string]
}

var _ click.Warehouse = (*ClickHouse)(nil)

// OpenClickHouse makes the tables that are missing. If the server does not answer, the first call that reaches it will.
func OpenClickHouse(ctx context.Context, o ClickHouseOptions) (*ClickHouse, error) {
	o.MemoryBytes, o.Log = cmp.Or(o.MemoryBytes, defaultMemoryBytes), cmp.Or(o.Log, slog.Default())
	config, err := driverOptions(o.URL)
	if err != nil {
		return nil, err
	}
	name := config.Addr[0] + "/" + config.Auth.Database
	c := &ClickHouse{options: o, database: config.Auth.Database, querying: make(chan struct{}, maxSharedQueries)}
	c.senders.byJournal = map[string]*sender{}
	c.breaker = gobreaker.NewCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout: time.Second, ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= failuresToTrip },
		IsExcluded: func(err error) bool { return errors.Is(err, errAbandoned) },
	})
	if c.scratch, err = newScratch(o.Scratch); err != nil {
		return nil, err
	}
	if c.conn, err = clickhouse.Open(config); err != nil {
		return nil, fmt.Errorf("open the warehouse %s: %w", name, err)
	}
	err = c.reach(ctx)
	if _, answered := errors.AsType[*clickhouse.Exception](err); answered || errors.Is(err, errRefused) {
		return nil, errors.Join(fmt.Errorf("open the warehouse %s: %w", name, err), c.Close())
	} else if err != nil {
		o.Log.Warn("the warehouse does not answer; clicks will wait in the journal. Its port must be that of the native protocol",
			"warehouse", name, "error", err)
	}
	return c, nil
}

func driverOptions(address string) (*clickhouse.Options, error) {
	config, err := clickhouse.ParseDSN(address)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the warehouse's URL: %w", err)
	case len(config.Addr) > 1:
		return nil, errors.New("the warehouse's URL names several hosts, but its tables are not replicated; name one")
	}
	if !strings.Contains(config.Addr[0][strings.LastIndexByte(config.Addr[0], ']')+1:], ":") {
		config.Addr[0] += map[bool]string{false: ":9000", true: ":9440"}[config.TLS != nil]
	}
	config.DialTimeout, config.MaxOpenConns = pingWithin, 2*maxSharedQueries
	config.Compression = cmp.Or(config.Compression, &clickhouse.Compression{Method: clickhouse.CompressionLZ4})
	config.Settings["max_query_size"] = maxStatementBytes
	return config, nil
}

func (c *ClickHouse) Close() error { return c.conn.Close() }

var errAbandoned = errors.New("the caller has left")

// reach makes sure that the server answers now, so that an outage is not taken for a slow query.
func (c *ClickHouse) reach(ctx context.Context) error {
	_, err := c.breaker.Execute(func() (struct{}, error) {
		limited, cancel := context.WithTimeout(ctx, pingWithin)
		defer cancel()
		err := c.conn.Ping(limited)
		if ctx.Err() != nil {
			err = errAbandoned
		}
		return struct{}{}, err
	})
	if err != nil || c.prepared.Load() {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, writeWithin)
	defer cancel()
	if err := (session{limited, c}).prepare(); err != nil {
		return err
	}
	c.prepared.Store(true)
	return nil
}

// use runs work, and turns its failures into outages.
func (c *ClickHouse) use(ctx context.Context, work func(session) error) error {
	err := c.reach(ctx)
	if err == nil {
		err = work(session{ctx, c})
	}
	return asOutage(ctx, err)
}

// query is use for the questions of users, which wait their turn.
func (c *ClickHouse) query(ctx context.Context, work func(session) error) error {
	select {
	case c.querying <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-c.querying }()
	return c.use(ctx, func(s session) error {
		err := work(s)
		if hasCode(err, memoryLimitExceeded) {
			return fault.New(fault.Invalid, "query_too_large", "the query needs more memory than the warehouse allows; narrow the range or add a filter")
		}
		return err
	})
}

func hasCode(err error, code int32) bool {
	exception, answered := errors.AsType[*clickhouse.Exception](err)
	return answered && exception.Code == code
}
