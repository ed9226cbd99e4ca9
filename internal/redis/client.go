// Package redis keeps cache entries and shared counts in Redis or Valkey. Nothing depends on it: every call has a time
// limit, and fails at once while the server is not in use.
package redis

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"
	"github.com/sony/gobreaker/v2"

	"github.com/jaunt/jaunt/internal/pause"
)

const (
	// These need not be consecutive, since a cluster may have lost only one shard.
	failuresToTrip = 5
	failuresWithin = 10 * time.Second
	retryAfter     = time.Second
	connectWithin  = 2 * time.Second
	// probeKeys are enough to reach every shard of most clusters.
	probeKeys = 64
)

var errAway = errors.New("not connected yet")

// Client is safe for concurrent use.
type Client struct {
	address Address
	// prefix keeps installations apart.
	prefix string
	log    *slog.Logger

	// inUse is nil while the breaker is open, and trouble then says why.
	inUse    atomic.Pointer[connection]
	trouble  atomic.Pointer[string]
	failures atomic.Int64

	stop   context.CancelFunc
	worker sync.WaitGroup
}

// connection ends when its breaker opens. Only a probe tries the next one, so no request waits to learn that the server
// is still away, and a name that has moved to another server is followed.
type connection struct {
	rueidis.Client
	breaker *gobreaker.TwoStepCircuitBreaker[struct{}]
	tripped chan error
}

// Start connects in the background.
func Start(ctx context.Context, address Address, installation string, log *slog.Logger) *Client {
	c := &Client{address: address, prefix: "jaunt:" + installation + ":", log: log}
	c.trouble.Store(new(errAway.Error()))
	ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	c.worker.Go(func() {
		for warned, again := false, true; again; again = pause.For(ctx, retryAfter) {
			conn, err := c.connect(ctx)
			if err == nil {
				warned, err = false, c.use(ctx, conn)
			}
			if cause := c.noteTrouble(err); !warned && ctx.Err() == nil {
				warned = true
				log.Warn("cannot use Redis; the database answers instead, and this node counts its limits alone", "error", cause)
			}
		}
	})
	return c
}

func (c *Client) connect(ctx context.Context) (*connection, error) {
	a := &c.address
	patience := max(connectWithin, a.timeout)
	options := rueidis.ClientOption{
		InitAddress: a.hosts, Username: a.user, Password: a.password, SelectDB: a.database,
		Dialer: net.Dialer{Timeout: patience}, ConnWriteTimeout: patience, DisableRetry: true, DisableCache: true,
		// One connection to each server, with small buffers, carries all calls.
		PipelineMultiplex: -1, AlwaysPipelining: true, ReadBufferEachConn: 64 << 10, WriteBufferEachConn: 64 << 10,
	}
	if a.secure {
		options.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	client, err := rueidis.NewClient(options)
	if err != nil {
		return nil, err
	}
	// The probe writes, since a replica or a full server answers a ping.
	probes := make([]rueidis.Completed, probeKeys)
	for i := range probes {
		probes[i] = client.B().Set().Key(c.prefix + "probe:" + strconv.Itoa(i)).Value("").Px(time.Second).Build()
	}
	ctx, cancel := context.WithTimeout(ctx, a.timeout)
	defer cancel()
	if err = firstError(client.DoMulti(ctx, probes...)); err == nil {
		// A server that is too old, or allows no scripts, would fail the first poll instead.
		err = blocksScript.Exec(ctx, client, []string{c.prefix + "probe:" + blocksKey}, []string{"0-0"}).Error()
	}
	if err != nil {
		client.Close()
		return nil, err
	}
	return &connection{Client: client, tripped: make(chan error, 1), breaker: gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Interval:    failuresWithin + failuresToTrip*a.timeout,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.TotalFailures >= failuresToTrip },
	})}, nil
}

func (c *Client) use(ctx context.Context, conn *connection) (err error) {
	c.inUse.Store(conn)
	c.log.Info("using Redis", "mode", conn.Mode())
	select {
	case <-ctx.Done():
		err = ctx.Err()
	case err = <-conn.tripped:
	}
	c.noteTrouble(err)
	c.inUse.Store(nil)
	conn.Close()
	return err
}

func (c *Client) noteTrouble(err error) string {
	cause := err.Error()
	if errors.Is(err, context.DeadlineExceeded) {
		cause = "it does not answer in time"
	} else if c.address.password != "" {
		// A server that does not know a command repeats its arguments.
		cause = strings.ReplaceAll(cause, c.address.password, "…")
	}
	c.trouble.Store(&cause)
	return cause
}

// call gives a caller's own cancellation no say, so that only the server's faults count towards the breaker.
func call[T any](c *Client, ask func(context.Context, rueidis.Client) (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	var got answer
	conn := c.inUse.Load()
	if conn == nil {
		return got.value, errAway
	}
	done, err := conn.breaker.Allow()
	if err != nil {
		return got.value, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.address.timeout)
	defer cancel()
	// rueidis ignores the context while it waits for a connection that another call is making.
	answered := make(chan answer, 1)
	go func() {
		value, err := ask(ctx, conn.Client)
		answered <- answer{value, err}
	}()
	select {
	case got = <-answered:
	case <-ctx.Done():
		got.err = ctx.Err()
	}
	if done(got.err); got.err != nil {
		c.failures.Add(1)
		if conn.breaker.State() == gobreaker.StateOpen {
			select {
			case conn.tripped <- got.err:
			default:
			}
		}
	}
	return got.value, got.err
}

// numbers runs a script on one key, and expects so many integers.
func (c *Client) numbers(script *rueidis.Lua, key string, count int, args ...string) ([]int64, error) {
	return call(c, func(ctx context.Context, r rueidis.Client) ([]int64, error) {
		values, err := script.Exec(ctx, r, []string{c.prefix + key}, args).AsIntSlice()
		if err == nil && len(values) != count {
			err = fmt.Errorf("a script gave %d numbers instead of %d", len(values), count)
		}
		return values, err
	})
}

func firstError(results []rueidis.RedisResult) error {
	for i := range results {
		if err := results[i].Error(); err != nil && !rueidis.IsRedisNil(err) {
			return err
		}
	}
	return nil
}

type Status struct {
	Connected, Cluster bool
	Failures           int64
	// Trouble is empty while connected.
	Trouble string
}

func (c *Client) Status() Status {
	if conn := c.inUse.Load(); conn != nil {
		return Status{Connected: true, Cluster: conn.Mode() == rueidis.ClientModeCluster, Failures: c.failures.Load()}
	}
	return Status{Failures: c.failures.Load(), Trouble: *c.trouble.Load()}
}

func (c *Client) Close() error {
	c.stop()
	c.worker.Wait()
	return nil
}
