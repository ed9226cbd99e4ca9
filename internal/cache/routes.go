package cache

import (
	"context"
	"encoding/binary"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/link"
)

// The filter may take up to this fraction of the budget.
const filterShare = 16

type RouteSource interface {
	RoutesAsHeard(ctx context.Context, domainID int64, folded string) ([]link.Route, error)
	LinksBefore(ctx context.Context, id int64, limit int) ([]link.Link, error)
	CountCodes(ctx context.Context) (int64, error)
	EachCode(ctx context.Context, visit func(domainID int64, folded string)) error
	CatchUp() change.CatchUp
}

// Routes caches the way from a code to its destination. An entry holds all the codes of a domain that fold alike,
// so one entry answers both the exact and the forgiving look-up.
type Routes struct {
	source RouteSource
	log    *slog.Logger
	budget int64
	table  *table[string, group]
	filter filter

	hits   stripedCount
	misses atomic.Int64
	warm   atomic.Bool

	stop    context.CancelFunc
	workers sync.WaitGroup
}

type group struct {
	// The first route is kept inline, since nearly every group has no other.
	only [1]link.Route
	all  *[]link.Route
	// partial marks a preloaded group, which may lack routes.
	partial bool
}

func (g *group) routes() []link.Route {
	if g.all != nil {
		return *g.all
	}
	return g.only[:]
}

type Stats struct {
	Hits, Misses, StoreReads, Bytes, BudgetBytes int64
	// Warm says that the filter is built and the preload done.
	Warm bool
}

// NewRoutes returns a cache that must be subscribed to the feed, and then started.
func NewRoutes(source RouteSource, budget int64, log *slog.Logger) *Routes {
	r := &Routes{source: source, log: log, budget: budget, stop: func() {}}
	r.filter.maxBytes, r.filter.outgrown = budget/filterShare, make(chan struct{}, 1)
	r.table = newTable(budget-r.filter.maxBytes, weighGroup, oneByOne(r.load), source.CatchUp())
	return r
}

func weighGroup(key string, g group) int {
	bytes := len(key)
	routes := g.routes()
	for i := range routes {
		route := &routes[i]
		bytes += int(unsafe.Sizeof(*route)) + len(route.Code) + len(route.URL) + len(route.Source)
		if route.Smart != nil {
			bytes += route.Smart.Bytes
		}
	}
	return bytes
}

func appendDomain(key []byte, domainID int64) []byte {
	return binary.AppendUvarint(key, uint64(domainID))
}

func routeKey(domainID int64, text string) string {
	return string(code.AppendFolded(appendDomain(make([]byte, 0, 64), domainID), []byte(text)))
}

func (r *Routes) load(ctx context.Context, key string) (g group, found bool, err error) {
	domainID, size := binary.Uvarint([]byte(key))
	routes, err := r.source.RoutesAsHeard(ctx, int64(domainID), key[size:])
	if err != nil || len(routes) == 0 {
		return g, false, err
	}
	if g.only[0] = routes[0]; len(routes) > 1 {
		g.all = &routes
	}
	return g, true, nil
}

// Lookup is one caller's means of asking. Asking for a cached code waits for nothing and allocates nothing.
type Lookup struct {
	DomainID int64
	Now      time.Time
	// Stripe differs between concurrent callers.
	Stripe uint32
	// Scratch is space for the key.
	Scratch []byte
}

// Find returns the routes whose codes fold like text: all of them, or at least the one with exactly that code.
// The caller must not change them. Where other nodes write too, a code is only known to be absent after a catch-up.
func (r *Routes) Find(at *Lookup, text []byte) ([]link.Route, error) {
	key := code.AppendFolded(appendDomain(at.Scratch[:0], at.DomainID), text)
	// The table only compares the key, so it needs no copy.
	g, stale := r.table.peek(unsafe.String(&key[0], len(key)), at.Now)
	if stale {
		r.table.refresh(string(key))
	}
	if g != nil && (!g.partial || g.only[0].Code == string(text)) {
		r.hits.add(at.Stripe)
		return g.routes(), nil
	}
	r.misses.Add(1)
	if !r.filter.mayHold(key) {
		return nil, nil
	}
	loaded, err := r.table.fetch(context.Background(), string(key))
	if loaded == nil {
		return nil, err
	}
	return loaded.routes(), err
}

func (r *Routes) Changed(changes []change.Change) {
	var keys []string
	for i := range changes {
		if c := &changes[i]; c.Kind.Subject() == "link" {
			for _, text := range c.Names {
				keys = append(keys, routeKey(c.DomainID, text))
			}
		}
	}
	if len(keys) > 0 {
		r.filter.add(keys)
		r.table.drop(keys...)
	}
}

func (r *Routes) Lost(context.Context) error {
	r.filter.discard()
	r.table.dropAll()
	return nil
}

// Start builds the filter and preloads the newest links, in the background.
func (r *Routes) Start(ctx context.Context) {
	ctx, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	r.workers.Go(func() {
		persist(ctx, r.log, "build the filter of codes", func() error { return r.filter.build(ctx, r.source) })
		r.preload(ctx)
		r.warm.Store(true)
		for {
			select {
			case <-ctx.Done():
				return
			case <-r.filter.outgrown:
				persist(ctx, r.log, "build the filter of codes", func() error { return r.filter.build(ctx, r.source) })
			}
		}
	})
}

func (r *Routes) preload(ctx context.Context) {
	before, more := int64(math.MaxInt64), true
	for more && ctx.Err() == nil {
		persist(ctx, r.log, "preload links", func() error {
			var links []link.Link
			room, err := r.table.preload(func(add func(string, group)) (err error) {
				links, err = r.source.LinksBefore(ctx, before, preloadBatch)
				for i := range links {
					// A deleted link's code may have been taken again.
					if l := &links[i]; l.DeletedAt.IsZero() {
						add(routeKey(l.DomainID, l.Code), group{only: [1]link.Route{l.Route(l.Code, false)}, partial: true})
					}
				}
				return err
			})
			if err == nil {
				if more = room && len(links) == preloadBatch; more {
					before = links[len(links)-1].ID
				}
			}
			return err
		})
	}
}

func (r *Routes) Stats() Stats {
	return Stats{
		Hits: r.hits.sum(), Misses: r.misses.Load(), StoreReads: r.table.loads.Load(),
		Bytes: r.table.bytes.Load() + r.filter.bytes(), BudgetBytes: r.budget, Warm: r.warm.Load(),
	}
}

func (r *Routes) Close() error {
	r.stop()
	r.workers.Wait()
	return r.table.close()
}
