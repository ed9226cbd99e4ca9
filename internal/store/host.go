package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"syscall"
	"time"
)

// host is one database server.
type host struct {
	name           string
	connector      driver.Connector
	connectTimeout time.Duration
	// spoke says that a pooled connection has received something since the last probe began.
	spoke atomic.Bool
}

// term is a time in which a host is in use. Its end closes every connection made in it, which frees all who wait on one.
type term struct {
	*host
	life context.Context
	end  context.CancelCauseFunc
}

type termKey struct{}

func (h *host) beginTerm() *term {
	life, end := context.WithCancelCause(context.Background())
	return &term{h, life, end}
}

// connect returns a connection that admit has accepted.
func (t *term) connect(ctx context.Context, admit func(context.Context, driver.Conn) error) (driver.Conn, error) {
	ctx, cancel := context.WithCancel(context.WithValue(ctx, termKey{}, t))
	defer cancel()
	defer context.AfterFunc(t.life, cancel)()
	conn, err := t.connector.Connect(ctx)
	if err == nil {
		if err = admit(ctx, conn); err == nil {
			return conn, nil
		}
		_ = conn.Close()
	}
	if cause := context.Cause(t.life); cause != nil {
		return nil, unavailable(cause)
	}
	return nil, err
}

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// severable ties each connection to the term in which it is made, if there is one.
func severable(dial dialFunc) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		t, inTerm := ctx.Value(termKey{}).(*term)
		raw, isSocket := conn.(socket)
		if !inTerm || !isSocket {
			return conn, err
		}
		return &termSocket{raw, t.host, context.AfterFunc(t.life, func() { raw.Close() })}, nil
	}
}

// socket lets the drivers see whether an idle connection has closed.
type socket interface {
	net.Conn
	syscall.Conn
}

type termSocket struct {
	socket
	host  *host
	untie func() bool
}

func (s *termSocket) Read(buffer []byte) (int, error) {
	size, err := s.socket.Read(buffer)
	if size > 0 && !s.host.spoke.Load() {
		s.host.spoke.Store(true)
	}
	return size, err
}

func (s *termSocket) Close() error {
	s.untie()
	if err := s.socket.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// pairs runs a query of two columns on a connection that is in no pool.
func pairs[K comparable, V any](ctx context.Context, conn driver.Conn, query string) (map[K]V, error) {
	rows, err := conn.(driver.QueryerContext).QueryContext(ctx, query, nil)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	found, row := map[K]V{}, make([]driver.Value, 2)
	for {
		if err := rows.Next(row); errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return nil, err
		}
		var key sql.Null[K]
		var value sql.Null[V]
		if err := errors.Join(key.Scan(row[0]), value.Scan(row[1])); err != nil {
			return nil, err
		}
		found[key.V] = value.V
	}
}
