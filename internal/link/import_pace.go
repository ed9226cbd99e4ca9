package link

import "sync/atomic"

// A batch is one transaction, for which other writes wait. A large one writes each page of the indexes far less often.
const (
	smallestBatch = 2048
	largestBatch  = 32768
	// batchMemory is what a link of a batch needs of the memory budget, of which batches take a small part.
	batchMemory = 64 << 10
)

// pace lets batches grow while nobody else writes.
type pace struct {
	size    atomic.Int64
	largest int64
	writes  int64
}

// BatchSize is how many arrivals the next batch should have.
func (m *Importer) BatchSize() int { return int(max(m.pace.size.Load(), smallestBatch)) }

// adjustPace follows each batch, which was one write itself.
func (m *Importer) adjustPace() {
	writes, all := m.s.Store.BusyWrites()
	size := int64(smallestBatch)
	if all && writes <= m.pace.writes+1 {
		size = min(2*int64(m.BatchSize()), m.pace.largest)
	}
	m.pace.size.Store(size)
	m.pace.writes = writes
}
