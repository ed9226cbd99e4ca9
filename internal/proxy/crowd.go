package proxy

import "net/netip"

// Carriers, Tailscale and some container networks use this range as a private one.
var sharedAddressSpace = netip.MustParsePrefix("100.64.0.0/10")

// Behind these, all of IPv4 lies in one /64, or in a few.
var (
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
	localNAT64 = netip.MustParsePrefix("64:ff9b:1::/48")
	teredo     = netip.MustParsePrefix("2001::/32")
)

// Untranslated returns the IPv4 address that a translator has put into an IPv6 one.
func Untranslated(addr netip.Addr) netip.Addr {
	if octets := addr.As16(); nat64.Contains(addr) {
		return netip.AddrFrom4([4]byte(octets[12:]))
	}
	return addr
}

// StandsForMany reports whether an address that Visitor gave may be a proxy's, behind which all visitors look alike.
func (t *Trust) StandsForMany(addr netip.Addr) bool {
	addr = Untranslated(addr)
	return localNAT64.Contains(addr) || teredo.Contains(addr) || !addr.IsGlobalUnicast() || addr.IsPrivate() || sharedAddressSpace.Contains(addr) ||
		cloudflare.contain(addr) || t.proxies.contain(addr)
}
