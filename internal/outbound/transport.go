package outbound

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"
)

// Transport is for a long series of calls to one host. It has the client's guard, and keeps connections open. The
// caller must limit time, size and redirects.
func (c *Client) Transport() *http.Transport {
	t := c.transport.Clone()
	t.DisableKeepAlives, t.IdleConnTimeout = false, 30*time.Second
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		return c.dial(context.WithValue(ctx, insideKey{}, new(atomic.Bool)), network, address)
	}
	return t
}

// Allows reports whether a client with these ranges would call the address.
func (r Ranges) Allows(address netip.Addr) bool {
	_, allowed := r.judge(address)
	return allowed
}
