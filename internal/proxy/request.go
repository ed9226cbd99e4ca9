package proxy

import (
	"net/http"
	"net/netip"
	"strings"
)

// AddressOf is Visitor for net/http. It reads repeated headers as the listener's strict reader does.
func (t *Trust) AddressOf(r *http.Request) netip.Addr {
	joined := func(name string) []byte { return []byte(strings.Join(r.Header[name], ",")) }
	last := func(name string) []byte {
		if lines := r.Header[name]; len(lines) > 0 {
			return []byte(lines[len(lines)-1])
		}
		return nil
	}
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // A connection that is not IP has the zero address.
	address, _ := t.Visitor(peer.Addr(), Headers{
		ForwardedFor: joined("X-Forwarded-For"), Forwarded: joined("Forwarded"), RealIP: last("X-Real-Ip"), CloudflareIP: last("Cf-Connecting-Ip"),
	})
	return address
}
