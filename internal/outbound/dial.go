package outbound

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"sync/atomic"
	"time"
)

const (
	maxAddresses = 4
	// connectTimeout is for each address, so that a silent one leaves time for the next.
	connectTimeout = 4 * time.Second
)

type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Dial is given only addresses that the guard has passed, never a name.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

// insideKey leads to an atomic.Bool, which is set if the last host of a call had no public address.
type insideKey struct{}

// dial connects to the very addresses that it judged, so a name cannot change its answer in between.
func (c *Client) dial(ctx context.Context, _, hostPort string) (net.Conn, error) {
	// The transport lets a dial outlive its request.
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	inside := ctx.Value(insideKey{}).(*atomic.Bool)
	inside.Store(false)
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	addresses, err := c.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	var failure error
	tried := 0
	for _, address := range alternate(addresses) {
		public, allowed := c.options.Allow.judge(address)
		if !allowed || tried == maxAddresses {
			continue
		}
		tried++
		inside.Store(!public)
		conn, err := c.connect(ctx, net.JoinHostPort(address.Unmap().String(), port))
		if err == nil {
			return conn, nil
		}
		// That this machine has no route to one address says less than what happened at another.
		if failure == nil || NoRoute(failure) {
			failure = err
		}
	}
	return nil, cmp.Or(failure, fmt.Errorf("%s: %w", host, ErrForbidden))
}

func (c *Client) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if literal, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{literal}, nil
	}
	return c.options.Resolver.LookupNetIP(ctx, "ip", host)
}

func (c *Client) connect(ctx context.Context, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	return c.options.Dial(ctx, "tcp", address)
}

// alternate has the two families take turns, in case one of them does not work from here.
func alternate(addresses []netip.Addr) (mixed []netip.Addr) {
	var first, second []netip.Addr
	for _, address := range addresses {
		if address.Unmap().Is4() == addresses[0].Unmap().Is4() {
			first = append(first, address)
		} else {
			second = append(second, address)
		}
	}
	for i := range max(len(first), len(second)) {
		if i < len(first) {
			mixed = append(mixed, first[i])
		}
		if i < len(second) {
			mixed = append(mixed, second[i])
		}
	}
	return mixed
}
