package server

import (
	"cmp"
	"math"
	"runtime/debug"

	"github.com/jaunt/jaunt/internal/cache"
	"github.com/jaunt/jaunt/internal/config"
)

const (
	// heapAllowance is what Go may use for requests and buffers, beyond its share of the budget.
	heapAllowance = 96 << 20

	minWarehouseBytes = 64 << 20
	// After a commit that split a page, SQLite walks its whole cache, so a larger one costs more than it saves.
	maxPageCacheBytes = 32 << 20
	// A bulk load commits rarely, and gains from a cache that holds what one commit changes.
	maxBulkPageCacheBytes = 128 << 20
)

// budget divides the memory setting. What it leaves over is the collector's room to work.
type budget struct {
	routes, keys, spaces, warehouse, pages, passwords, bodies, profiles int64
	// bulkPages replaces pages during a bulk load.
	bulkPages int64
	// heap is the soft limit for Go's collector.
	heap int64
}

func divide(settings *config.Settings) budget {
	memory := settings.MemoryBytes
	b := budget{
		routes:    memory / 100 * 40,
		keys:      memory / 100,
		spaces:    cmp.Or(settings.SpaceCacheBytes, memory/100*6),
		pages:     min(memory/100*8, maxPageCacheBytes),
		bulkPages: min(memory/100*8, maxBulkPageCacheBytes),
		passwords: memory / 100 * 5,
		bodies:    memory / 100 * 4,
		profiles:  memory / 100 * 2,
	}
	// DuckDB gets what SQLite cannot use of its share.
	b.warehouse = max(memory/100*38-b.bulkPages, minWarehouseBytes)
	if b.spaces == config.AllSpaces {
		b.spaces, b.heap = cache.Unbounded, math.MaxInt64
	} else {
		b.heap = memory - b.warehouse - b.bulkPages + heapAllowance + settings.SpaceCacheBytes/4*5
	}
	return b
}

// limitHeap keeps garbage from doubling a full cache, unless GOMEMLIMIT has the last word. It returns the limit before.
func limitHeap(settings *config.Settings) int64 {
	before := debug.SetMemoryLimit(-1)
	if before == math.MaxInt64 {
		debug.SetMemoryLimit(divide(settings).heap)
	}
	return before
}
