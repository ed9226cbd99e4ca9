package apitest

import (
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// InRegion makes a server one region of a network.
func InRegion(network *servers.Network, number int) func(*config.Settings) {
	return func(s *config.Settings) {
		s.Region, s.NATS, s.RegionNATS = region.ID(number), network.Own(number), network.Others(number)
		s.RegionKey = "the-key-of-the-regions-in-tests"
	}
}

// StartRegions runs regions on SQLite, each with its own NATS server. The first of the servers is region 1.
func StartRegions(t *testing.T, count int, adjust ...func(*config.Settings)) (regions []*Server, network *servers.Network) {
	t.Helper()
	network = servers.NewNetwork(t, count)
	for number := 1; number <= count; number++ {
		regions = append(regions, Start(t, "", append([]func(*config.Settings){InRegion(network, number)}, adjust...)...))
	}
	return regions, network
}
