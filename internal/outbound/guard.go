package outbound

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/text"
)

// Ranges are the addresses that an operator lets Jaunt call although they are not public.
type Ranges []netip.Prefix

func ranges(written string) (parsed Ranges) {
	for prefix := range strings.FieldsSeq(written) {
		parsed = append(parsed, netip.MustParsePrefix(prefix))
	}
	return parsed
}

var (
	named = map[string]Ranges{
		"loopback": ranges("127.0.0.0/8 ::1/128"),
		"private":  ranges("10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fc00::/7"),
	}
	// special lists what is not public among IPv4 addresses and within globalIPv6.
	special = ranges(`0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
		192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
		2001::/23 2001:db8::/32 2002::/16 3fff::/20`)
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
	// metadata are where clouds hand out credentials, in ranges that are public or that "private" would open.
	metadata = ranges("168.63.129.16/32 fd00:ec2::/32 fd20:ce::254/128")
)

// ParseRanges reads addresses, CIDR ranges, and the words loopback and private.
func ParseRanges(entries []string) (parsed Ranges, err error) {
	for _, entry := range entries {
		if group, found := named[strings.ToLower(entry)]; found {
			parsed = append(parsed, group...)
			continue
		}
		prefix, err := netip.ParsePrefix(entry)
		if address, notAddress := netip.ParseAddr(entry); notAddress == nil && address.Zone() == "" {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil || prefix.Addr().Is4In6() {
			return nil, fmt.Errorf("%q is not an address, a CIDR range such as 10.1.0.0/16, loopback or private", text.Excerpt(entry))
		}
		parsed = append(parsed, prefix.Masked())
	}
	return parsed, nil
}

func (r Ranges) contain(address netip.Addr) bool {
	return slices.ContainsFunc(r, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

// judge says whether the address is public, and whether it may be called.
func (r Ranges) judge(address netip.Addr) (public, allowed bool) {
	address = address.Unmap().WithZone("")
	if nat64.Contains(address) {
		// On a network without IPv4, this is how public IPv4 hosts are reached.
		whole := address.As16()
		address = netip.AddrFrom4([4]byte(whole[12:]))
	}
	if metadata.contain(address) {
		return false, slices.Contains(r, netip.PrefixFrom(address, address.BitLen()))
	}
	public = (address.Is4() || globalIPv6.Contains(address)) && !special.contain(address)
	return public, public || r.contain(address)
}
