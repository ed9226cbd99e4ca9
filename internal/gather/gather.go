// Package gather brings the clicks of all regions together. Each node publishes its clicks on its region's stream, and a
// gatherer reads the other streams into its warehouse and its counters. The erasures of links' clicks follow them.
package gather

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/exchange"
	"github.com/jaunt/jaunt/internal/lease"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	retryEvery = 500 * time.Millisecond
	// writeWithin bounds the storing of one group.
	writeWithin = 2 * time.Minute
)

// Shared is a warehouse that other nodes and regions may write to.
type Shared interface {
	Identity(ctx context.Context) (string, error)
	Leases() *lease.Leases
	// AppendGathered must not run twice at once for a journal, in any region.
	AppendGathered(ctx context.Context, b *click.Batch) error
}

type Store interface {
	GatherMarks(ctx context.Context, names ...string) (map[string]int64, error)
	// AddGathered counts the clicks that it has not counted yet, and saves the marks with them.
	AddGathered(ctx context.Context, batches []*click.Batch, marks map[string]int64) error
	RankEarlyCounts(ctx context.Context) error
	DeletedAmong(ctx context.Context, spaceIDs []int64) (map[int64]bool, error)

	// Totals returns the highest counts, and the positions that they had reached at the same moment.
	Totals(ctx context.Context, limit int) (map[string]uint64, []click.Count, error)
	// InheritTotals saves the marks with the counts. It does nothing if any of the marks or journals is known.
	InheritTotals(ctx context.Context, positions map[string]uint64, counts []click.Count, marks map[string]int64) error

	AddClickErasures(ctx context.Context, erasures []click.Erasure) (last int64, err error)
	ClickErasuresAfter(ctx context.Context, position int64, limit int) ([]click.Erasure, error)
	ClicksErasedBefore(ctx context.Context, linkIDs []int64) (map[int64]time.Time, error)
}

type Options struct {
	Exchange  *exchange.Exchange
	Store     Store
	Pipeline  *click.Pipeline
	Warehouse click.Warehouse
	// Shared is the warehouse again. It is nil if that is this node's alone, and Local is then its identity.
	Shared Shared
	Local  string
	// Erase carries out an erasure that was asked for elsewhere.
	Erase func(ctx context.Context, e click.Erasure, sameWarehouse, recount bool) error
	// Others asks for the clicks of the other regions, and Siblings for those of this region's other nodes.
	Others, Siblings bool
	Log              *slog.Logger
}

// Gatherer is safe for concurrent use.
type Gatherer struct {
	Options
	here region.ID
	// prefix begins the names of the marks that belong to this gatherer's warehouse.
	prefix string
	// leases is nil without Shared.
	leases *lease.Leases
	state  state
}

// New answers other regions' calls at once.
func New(o Options) *Gatherer {
	g := &Gatherer{Options: o, here: o.Exchange.Region(), prefix: o.Local + "/"}
	if o.Shared != nil {
		g.prefix, g.leases = "shared/", o.Shared.Leases()
	}
	g.serveErasures()
	g.serveTotals()
	return g
}

// Run gathers until ctx ends. One node must run it for each of the region's warehouses.
func (g *Gatherer) Run(ctx context.Context) {
	g.state.running.Store(true)
	defer g.state.running.Store(false)
	var workers sync.WaitGroup
	defer workers.Wait()
	workers.Go(func() { g.keepTidy(ctx) })
	if g.Siblings {
		workers.Go(func() { g.keepFollowing(ctx, g.here) })
	}
	if g.Others {
		workers.Go(func() { g.Exchange.ForEachOther(ctx, nil, g.keepFollowing) })
	}
	g.Exchange.ForEachOther(ctx, nil, g.keepHearingErasures)
}

// identity names this node's warehouse.
func (g *Gatherer) identity(ctx context.Context) (string, error) {
	if g.Shared == nil {
		return g.Local, nil
	}
	return g.Shared.Identity(ctx)
}
