package servers

import "testing"

// Network gives each region a NATS server, and reaches those of the others through proxies that fail on demand.
// Regions are numbered from 1.
type Network struct {
	NATS []*NATS
	// links has the proxy through which the first region reaches the second's server.
	links map[[2]int]*Proxy
}

// NewNetwork skips the test unless a variable asks for NATS.
func NewNetwork(t *testing.T, regions int, natsSettings ...string) *Network {
	t.Helper()
	n := &Network{links: map[[2]int]*Proxy{}}
	for to := 1; to <= regions; to++ {
		n.NATS = append(n.NATS, OwnNATS(t, natsSettings...))
		for from := 1; from <= regions; from++ {
			if from != to {
				n.links[[2]int{from, to}] = NewProxy(t, n.Own(to))
			}
		}
	}
	return n
}

// Own is a region's --nats.
func (n *Network) Own(region int) string { return n.NATS[region-1].URL }

// Others is a region's --region-nats.
func (n *Network) Others(region int) (urls []string) {
	for to := 1; to <= len(n.NATS); to++ {
		if to != region {
			urls = append(urls, n.links[[2]int{region, to}].URL)
		}
	}
	return urls
}

// Isolate parts a region from all others, by Proxy.Cut or Proxy.Hang. Every other way leads over its own server.
func (n *Network) Isolate(region int, how func(*Proxy)) {
	for ends, proxy := range n.links {
		if ends[0] == region || ends[1] == region {
			how(proxy)
		}
	}
}

func (n *Network) Heal() {
	for _, proxy := range n.links {
		proxy.Restore()
	}
}
