package warehouse

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/duckdb/duckdb-go/v2/mapping"
	"golang.org/x/sync/errgroup"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
)

// A tally counts the clicks of one scan.
type tally struct {
	click.Totals
	visitors, addresses spool

	grouped   bool
	groups    []click.Group
	places    map[int64]int // of the groups, by ID
	maxGroups int

	period func(time.Time) (start, end time.Time)
	// The keys from start to before end belong to the group at last. Neighbouring clicks mostly share a period.
	start, end int64
	last       int
}

// add takes a chunk whose columns are bot, visitor_hash, address_hash and, if grouped, the key.
func (t *tally) add(chunk mapping.DataChunk, rows int) error {
	bots, visitors, addresses := column[bool](chunk, 0, rows), column[uint64](chunk, 1, rows), column[uint64](chunk, 2, rows)
	var keys []int64
	if t.grouped {
		keys = column[int64](chunk, 3, rows)
	}
	for i, bot := range bots {
		if bot {
			t.Bots++
			continue
		}
		t.Clicks++
		t.addresses.add(addresses[i])
		if !t.grouped {
			t.visitors.add(visitors[i])
			continue
		}
		place := t.place(keys[i])
		t.groups[place].Clicks++
		t.visitors.addPair(visitors[i], uint64(place))
	}
	if len(t.groups) > t.maxGroups {
		return fault.New(fault.Invalid, "query_too_large", fmt.Sprintf(
			"the clicks fall into more than %d rows, the limit that this server's memory sets; narrow the range or add a filter",
			t.maxGroups)).On("group_by")
	}
	return cmp.Or(t.visitors.err, t.addresses.err)
}

// place finds or makes the group of a key, which is an ID or a time.
func (t *tally) place(key int64) int {
	if t.start <= key && key < t.end {
		return t.last
	}
	t.start, t.end = key, key+1
	if t.period != nil {
		start, end := t.period(time.UnixMicro(key))
		t.start, t.end = start.UnixMicro(), end.UnixMicro()
	}
	var known bool
	if t.last, known = t.places[t.start]; !known {
		t.last, t.places[t.start] = len(t.groups), len(t.groups)
		t.groups = append(t.groups, click.Group{ID: t.start})
	}
	return t.last
}

// countDistinct adds the visitors and addresses to the totals, and the visitors to the reported groups. rowOf has
// each group's index among those, or -1.
func (t *tally) countDistinct(ctx context.Context, reported []click.Group, rowOf []int, threads int) error {
	counting, ctx := errgroup.WithContext(ctx)
	counting.SetLimit(threads)
	counting.Go(func() error {
		var all hashSet
		return eachPile(ctx, &t.addresses, func(hashes []uint64) {
			for _, hash := range hashes {
				all.add(hash)
			}
		}, func() { t.Addresses += all.empty() })
	})
	counting.Go(func() error {
		var all, inRows hashSet
		return eachPile(ctx, &t.visitors, func(words []uint64) {
			for i := 0; i < len(words); i++ {
				hash := words[i]
				if all.add(hash); !t.grouped {
					continue
				}
				i++
				// The sum is a hash of the row and the visitor, as unlikely to collide as the visitor's own.
				if row := rowOf[words[i]]; row >= 0 && inRows.add(hash+uint64(row)*scatter) {
					reported[row].Visitors++
				}
			}
		}, func() {
			t.Visitors += all.empty()
			inRows.empty()
		})
	})
	return counting.Wait()
}

func eachPile(ctx context.Context, s *spool, visit func([]uint64), finished func()) error {
	for pile := range piles {
		if err := cmp.Or(s.read(pile, visit), ctx.Err()); err != nil {
			return err
		}
		finished()
	}
	return nil
}
