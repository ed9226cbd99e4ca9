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
	visitors, addresses *spool

	grouped   bool
	groups    []click.Group
	maxGroups int
	// These have one more than the place of each ID's group. Most IDs are low, and a slice finds them far faster.
	lowPlaces  []uint32
	highPlaces map[int64]uint32
	// people holds one chunk's columns without its bots.
	people struct{ visitors, addresses, places []uint64 }

	period func(time.Time) (start, end time.Time)
	// The keys from start to before end belong to the group at last. Neighbouring clicks mostly share a period.
	start, end int64
	last       int
}

func newTally(g click.Grouping, memoryBytes int64) *tally {
	return &tally{
		grouped: g.Period != nil || g.By != "", period: g.Period, highPlaces: map[int64]uint32{}, maxGroups: int(memoryBytes / bytesPerGroup),
	}
}

// add takes a chunk whose columns are bot, visitor_hash, address_hash and, if grouped, the key.
func (t *tally) add(chunk mapping.DataChunk, rows int) error {
	bots, visitors, addresses := column[bool](chunk, 0, rows), column[uint64](chunk, 1, rows), column[uint64](chunk, 2, rows)
	var keys []int64
	if t.grouped {
		keys = column[int64](chunk, 3, rows)
	}
	p := &t.people
	p.visitors, p.addresses, p.places = p.visitors[:0], p.addresses[:0], p.places[:0]
	for i, bot := range bots {
		if bot {
			continue
		}
		p.visitors, p.addresses = append(p.visitors, visitors[i]), append(p.addresses, addresses[i])
		if t.grouped {
			p.places = append(p.places, uint64(t.place(keys[i])))
		}
	}
	t.Clicks, t.Bots = t.Clicks+int64(len(p.visitors)), t.Bots+int64(rows-len(p.visitors))
	if t.addresses.add(p.addresses); t.grouped {
		t.visitors.addPairs(p.visitors, p.places)
	} else {
		t.visitors.add(p.visitors)
	}
	for _, place := range p.places {
		t.groups[place].Clicks++
	}
	return cmp.Or(t.checkSize(), t.visitors.err, t.addresses.err)
}

// addSummary takes the sums of archived clicks that share a key.
func (t *tally) addSummary(key int64, sum click.Totals) {
	t.Clicks, t.Visitors = t.Clicks+sum.Clicks, t.Visitors+sum.Visitors
	t.Addresses, t.Bots = t.Addresses+sum.Addresses, t.Bots+sum.Bots
	t.addToGroup(key, sum)
}

func (t *tally) addToGroup(key int64, sum click.Totals) {
	if t.grouped && sum.Clicks > 0 {
		place := t.place(key)
		t.groups[place].Clicks += sum.Clicks
		t.groups[place].Visitors += sum.Visitors
	}
}

func (t *tally) checkSize() error {
	if len(t.groups) > t.maxGroups {
		return fault.New(fault.Invalid, "query_too_large", fmt.Sprintf(
			"the clicks fall into more than %d rows, the limit that this server's memory sets; narrow the range or add a filter",
			t.maxGroups)).On("group_by")
	}
	return nil
}

// place finds or makes the group of a key, which is an ID or a time.
func (t *tally) place(key int64) int {
	if t.period == nil {
		return t.placeOfID(key)
	}
	if key < t.start || key >= t.end {
		start, end := t.period(time.UnixMicro(key))
		t.start, t.end, t.last = start.UnixMicro(), end.UnixMicro(), t.placeOfID(start.UnixMicro())
	}
	return t.last
}

func (t *tally) placeOfID(id int64) int {
	const lowIDs = 1 << 21
	open := func() uint32 {
		t.groups = append(t.groups, click.Group{ID: id})
		return uint32(len(t.groups))
	}
	if id < 0 || id >= lowIDs {
		if t.highPlaces[id] == 0 {
			t.highPlaces[id] = open()
		}
		return int(t.highPlaces[id] - 1)
	}
	if missing := int(id) + 1 - len(t.lowPlaces); missing > 0 {
		t.lowPlaces = append(t.lowPlaces, make([]uint32, missing)...)
	}
	if t.lowPlaces[id] == 0 {
		t.lowPlaces[id] = open()
	}
	return int(t.lowPlaces[id] - 1)
}

// countDistinct adds the visitors and addresses to the totals, and the visitors to the reported groups. rowOf has
// each group's index among those, or -1.
func (t *tally) countDistinct(ctx context.Context, reported []click.Group, rowOf []int, threads int) error {
	counting, ctx := errgroup.WithContext(ctx)
	counting.SetLimit(threads)
	counting.Go(func() error {
		var all hashSet
		return eachPile(ctx, t.addresses, func(hashes []uint64) {
			for _, hash := range hashes {
				all.add(hash)
			}
		}, func() { t.Addresses += all.empty() })
	})
	counting.Go(func() error {
		var all, inRows hashSet
		return eachPile(ctx, t.visitors, func(words []uint64) {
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
