package proxy

import "net/netip"

// Carriers, Tailscale and some container networks use this range as a private one.
var sharedAddressSpace = netip.MustParsePrefix("100.64.0.0/10")

// StandsForMany reports whether an address that Visitor gave may be a proxy's, behind which all visitors look alike.
func (t *Trust) StandsForMany(addr netip.Addr) bool {
	return !addr.IsGlobalUnicast() || addr.IsPrivate() || sharedAddressSpace.Contains(addr) ||
		cloudflare.contain(addr) || t.proxies.contain(addr)
}
