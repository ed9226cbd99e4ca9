package click

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// With this many links in memory, counting waits for a flush. The journal holds the rest.
const maxPendingLinks = 1 << 18

type tally struct{ clicks, bots, lastAt int64 }

func (t tally) with(row *Row) tally {
	if row.Bot {
		t.bots++
	} else {
		t.clicks, t.lastAt = t.clicks+1, max(t.lastAt, row.At)
	}
	return t
}

func (t tally) count(linkID int64) Count {
	count := Count{LinkID: linkID, Clicks: t.clicks, Bots: t.bots}
	if t.clicks > 0 {
		count.LastAt = time.UnixMicro(t.lastAt).UTC()
	}
	return count
}

// A parcel is a set of counts on its way to the store. It never changes, because after an unknown outcome only the
// very same parcel can safely be sent again.
type parcel struct {
	to      uint64
	tallies map[int64]tally
}

// counters gathers per-link counts in memory and adds them to the store.
type counters struct {
	store    CounterStore
	journal  string
	flushing turn

	mu      sync.Mutex
	pending map[int64]tally
	sending *parcel
	parcels uint64 // how many have been packed
	// The store holds the journal's clicks before saved, and memory those from there to counted.
	saved, counted uint64
}

func (c *counters) resume(position uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.saved, c.counted = position, position
}

func (c *counters) positions() (saved, counted uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.saved, c.counted
}

func (c *counters) full() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.pending) >= maxPendingLinks
}

func (c *counters) add(b *Batch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending == nil {
		c.pending = make(map[int64]tally)
	}
	for i := range b.Rows {
		row := &b.Rows[i]
		c.pending[row.LinkID] = c.pending[row.LinkID].with(row)
	}
	c.counted = b.To
}

// flush saves all that had been counted when it was called.
func (c *counters) flush(ctx context.Context) error {
	if err := c.flushing.take(ctx); err != nil {
		return err
	}
	defer c.flushing.give()
	_, goal := c.positions()
	for p := c.pack(goal); p != nil; p = c.pack(goal) {
		if err := c.send(ctx, p); err != nil {
			return fmt.Errorf("save click counts: %w", err)
		}
		c.mu.Lock()
		c.saved, c.sending = p.to, nil
		c.mu.Unlock()
	}
	return nil
}

// pack returns the next parcel on the way to the goal, or nil.
func (c *counters) pack(goal uint64) *parcel {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sending == nil && c.saved < goal {
		c.sending, c.pending = &parcel{to: c.counted, tallies: c.pending}, nil
		c.parcels++
	}
	return c.sending
}

func (c *counters) send(ctx context.Context, p *parcel) error {
	if len(p.tallies) == 0 {
		return nil
	}
	return c.store.AddCounts(ctx, c.journal, p.to, sortedCounts(p.tallies))
}

// Sum counts each batch's clicks from the position that from gives for it. The result is sorted by LinkID.
func Sum(batches []*Batch, from []uint64) []Count {
	tallies := map[int64]tally{}
	for i, b := range batches {
		for j := range b.Rows {
			if row := &b.Rows[j]; row.Offset >= from[i] {
				tallies[row.LinkID] = tallies[row.LinkID].with(row)
			}
		}
	}
	return sortedCounts(tallies)
}

func sortedCounts(tallies map[int64]tally) []Count {
	counts := make([]Count, 0, len(tallies))
	for linkID, t := range tallies {
		counts = append(counts, t.count(linkID))
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Compare(a.LinkID, b.LinkID) })
	return counts
}

// read adds memory to the store's counts without waiting for a flush. It starts over if one got in between.
func (c *counters) read(ctx context.Context, linkIDs []int64) (map[int64]Count, error) {
	for ctx.Err() == nil {
		c.mu.Lock()
		sending, parcels := c.sending, c.parcels
		pending := make(map[int64]tally, len(linkIDs))
		for _, linkID := range linkIDs {
			pending[linkID] = c.pending[linkID]
		}
		c.mu.Unlock()

		arrivedBefore, err := c.arrived(ctx, sending)
		if err != nil {
			return nil, err
		}
		stored, err := c.store.Counts(ctx, linkIDs)
		if err != nil {
			return nil, err
		}
		arrivedAfter := arrivedBefore
		if !arrivedBefore {
			if arrivedAfter, err = c.arrived(ctx, sending); err != nil {
				return nil, err
			}
		}
		c.mu.Lock()
		steady := parcels == c.parcels && arrivedBefore == arrivedAfter
		c.mu.Unlock()
		if steady && arrivedAfter {
			return sumCounts(stored, pending, nil), nil
		} else if steady {
			return sumCounts(stored, pending, sending.tallies), nil
		}
	}
	return nil, ctx.Err()
}

// arrived asks the store whether it has the parcel, which a failed or running AddCounts leaves open.
func (c *counters) arrived(ctx context.Context, p *parcel) (bool, error) {
	if p == nil {
		return true, nil
	}
	saved, err := c.store.CountedTo(ctx, c.journal)
	return saved >= p.to, err
}

// sumCounts returns the counts of the links in pending that have any.
func sumCounts(stored map[int64]Count, pending, sending map[int64]tally) map[int64]Count {
	sums := make(map[int64]Count, len(stored))
	for linkID, t := range pending {
		sum := Count{LinkID: linkID}
		for _, part := range [...]Count{stored[linkID], sending[linkID].count(linkID), t.count(linkID)} {
			sum.Clicks, sum.Bots = sum.Clicks+part.Clicks, sum.Bots+part.Bots
			if part.LastAt.After(sum.LastAt) {
				sum.LastAt = part.LastAt
			}
		}
		if sum.Clicks+sum.Bots > 0 {
			sums[linkID] = sum
		}
	}
	return sums
}
