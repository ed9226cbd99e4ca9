package rule

import (
	"net/netip"
	"strings"

	"go4.org/netipx"
)

// addresses is a range, or an IPv4 pattern whose open octets are left out of the comparison.
type addresses struct {
	span netipx.IPRange
	open [4]bool
}

func parseAddresses(entry string) (a addresses, err error) {
	written := strings.TrimSpace(entry)
	if octets := strings.Split(written, "."); len(octets) == len(a.open) && !strings.Contains(written, ":") {
		for i := range octets {
			if a.open[i] = octets[i] == "*"; a.open[i] {
				octets[i] = "0"
			}
		}
		written = strings.Join(octets, ".")
	}
	if single, err := netip.ParseAddr(written); err == nil {
		a.span = netipx.IPRangeFrom(single, single)
	} else if prefix, err := netip.ParsePrefix(written); err == nil && a.open == [4]bool{} {
		a.span = netipx.RangeOfPrefix(prefix)
	} else {
		a.span, _ = netipx.ParseIPRange(strings.ReplaceAll(written, " ", ""))
	}
	// Visitors' addresses are never IPv4-mapped.
	if a.span = netipx.IPRangeFrom(a.span.From().Unmap(), a.span.To().Unmap()); !a.span.IsValid() {
		return a, notA(entry, "an address, a CIDR range, FIRST-LAST, or an IPv4 address with * for an octet")
	}
	return a, nil
}

func (a addresses) hold(address netip.Addr) bool {
	if address.Is4() {
		octets := address.As4()
		for i, open := range a.open {
			if open {
				octets[i] = 0
			}
		}
		address = netip.AddrFrom4(octets)
	}
	return a.span.Contains(address)
}
