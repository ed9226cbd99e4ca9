package server

import (
	"cmp"
	"context"
	"runtime"

	"github.com/jaunt/jaunt/internal/cache"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/shed"
)

const (
	// bytesPerConnection is about what an open connection's buffer and goroutine take.
	bytesPerConnection = 16 << 10
	// spareFiles are kept from connections, for the databases, the journal and calls to other hosts.
	spareFiles           = 2048
	mostCalls, mostReads = 4096, 2048
)

// capacity is how much may run at once. As many again may wait, and by default all of that together still leaves an
// eighth of the connections to cached redirects.
type capacity struct {
	connections, calls int
	// reads is for visitors who wait for the database: once for look-ups, and once for catch-ups.
	reads int
}

func capacityOf(settings *config.Settings) capacity {
	files := openFileLimit()
	connections := cmp.Or(settings.MaxConnections, min(int(settings.MemoryBytes/bytesPerConnection), files-min(files/4, spareFiles)))
	return capacity{
		connections: connections,
		calls:       cmp.Or(settings.MaxCalls, min(connections/4, mostCalls)),
		reads:       min(connections/16, mostReads),
	}
}

// gates keeps the kinds apart, so that long imports or slow forms cannot shut out quick calls.
func (s *Server) gates() map[traffic]*shed.Gate {
	// Go looks for new requests promptly only while a processor has nothing else to do.
	fewest, calls := runtime.GOMAXPROCS(0)/2, s.capacity.calls
	visits := func() int64 {
		counts := s.routes.Stats()
		return counts.Hits + counts.Misses
	}
	return map[traffic]*shed.Gate{
		call:       shed.NewGate(shed.Options{Most: calls, Fewest: fewest, Favoured: visits}),
		memberPage: shed.NewGate(shed.Options{Most: max(calls/8, 1), Fewest: fewest, Favoured: visits}),
		heavyCall:  shed.NewGate(shed.Options{Most: max(calls/8, 1), Fewest: fewest, Favoured: visits}),
	}
}

// boundedRoutes keeps visitors who wait for a slow database from taking every connection.
type boundedRoutes struct {
	cache.RouteSource
	gate *shed.Gate
}

func (s *Server) boundLookUps(source cache.RouteSource) cache.RouteSource {
	if !s.store.Shared() {
		return source
	}
	return boundedRoutes{source, shed.NewGate(shed.Options{Most: s.capacity.reads})}
}

func (b boundedRoutes) RoutesAsHeard(ctx context.Context, domainID int64, folded string) ([]link.Route, error) {
	if err := b.gate.Enter(ctx); err != nil {
		return nil, err
	}
	defer b.gate.Leave()
	return b.RouteSource.RoutesAsHeard(ctx, domainID, folded)
}

// boundCatchUps has a gate of its own, so that a flood of unknown codes keeps no real link from being read.
func (s *Server) boundCatchUps(catchUp change.CatchUp) change.CatchUp {
	if catchUp == nil {
		return nil
	}
	gate := shed.NewGate(shed.Options{Most: s.capacity.reads})
	return func() error {
		if err := gate.Enter(context.Background()); err != nil {
			return err
		}
		defer gate.Leave()
		return catchUp()
	}
}
