package stats

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/disksort"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/geo"
	"github.com/jaunt/jaunt/internal/source"
)

const (
	sortingBytes = 8 << 20
	// Live clicks wait for one batch at most, and an erasure for one batch or one count.
	rowsPerBatch, linksPerCount = 1 << 14, 1 << 14
	linksPerWrite               = 1000
	// A source's clock or zone may be this far ahead.
	furthestAhead = 24 * time.Hour
)

// Sorted records have the key (time, link, origin), and data that starts with the visitor's hash.
const (
	fromWarehouse = iota
	fromSource
)

// History takes in the click log of another shortener. It is for one goroutine.
type History struct {
	service *Service
	dryRun  bool
	sorter  *disksort.Sorter
	replay  *click.Replay
	record  []byte

	given            int64
	earliest, latest time.Time
	// links may repeat an ID, after the first distinctLinks.
	links         []int64
	distinctLinks int
}

// BeginHistory checks no permission: the caller has done so for each link. The clicks wait in the folder until Finish.
func (s *Service) BeginHistory(_ context.Context, folder string, dryRun bool) (*History, error) {
	sorter, err := disksort.New(folder, sortingBytes)
	if err != nil {
		return nil, explainScratch(err)
	}
	return &History{service: s, dryRun: dryRun, sorter: sorter, replay: s.Pipeline.NewReplay()}, nil
}

func (h *History) Close() { _ = h.sorter.Close() } // The folder's owner removes what stays.

// Add takes clicks in any order. An error of the kind fault.Invalid refuses only this one. In a dry run, a link that
// is yet to be made may have the ID 0.
func (h *History) Add(linkID, spaceID, domainID int64, c *source.Click) error {
	if c.At.Unix() <= 0 || time.Until(c.At) > furthestAhead {
		return fault.Field("clicked_at", fmt.Sprintf("a click cannot have been made at %s", c.At.UTC().Format(time.RFC3339)))
	}
	if h.given++; h.given == 1 || c.At.Before(h.earliest) {
		h.earliest = c.At
	}
	if c.At.After(h.latest) {
		h.latest = c.At
	}
	if h.links = append(h.links, linkID); len(h.links) > 2*h.distinctLinks+linksPerCount {
		h.tidyLinks()
	}
	past := click.Past{
		Visit: click.Visit{
			At: c.At, LinkID: linkID, SpaceID: spaceID, DomainID: domainID, Address: c.IP,
			UserAgent: []byte(c.UserAgent), Referrer: []byte(c.Referrer),
		},
		Place: geo.Place{Country: c.Country, Region: c.Region, City: c.City}, Bot: c.Bot, BotKnown: c.BotKnown,
	}
	h.record = binary.LittleEndian.AppendUint64(h.record[:0], h.replay.Visitor(&past))
	if !h.dryRun {
		h.record = past.Encode(h.record)
	}
	return explainScratch(h.sorter.Add(disksort.Key{c.At.UnixMicro(), linkID, fromSource}, h.record))
}

func (h *History) tidyLinks() {
	slices.Sort(h.links)
	h.links = slices.Compact(h.links)
	h.distinctLinks = len(h.links)
}

// Finish stores the clicks that no earlier import brought, oldest first, and raises the links' counters to what the
// warehouse then holds. The others are known. After a failure, added counts those that were stored.
func (h *History) Finish(ctx context.Context) (added, known int64, err error) {
	if h.given == 0 {
		return 0, 0, nil
	}
	s := h.service
	h.tidyLinks()
	err = s.holding(ctx, s.importing, "click-import", func(ctx context.Context) error {
		if err := h.addStored(ctx); err != nil {
			return err
		}
		if added, err = h.storeNew(ctx); h.dryRun {
			return err
		}
		defer s.wake() // some may be past their retention
		// What was stored is counted even if the caller has left.
		return errors.Join(err, h.count(context.WithoutCancel(ctx)))
	})
	if err != nil {
		return added, 0, explainScratch(err)
	}
	return added, h.given - added, nil
}

// addStored sorts the clicks of earlier imports in among those of the source.
func (h *History) addStored(ctx context.Context) error {
	var failure error
	err := h.service.Warehouse.EachImported(ctx, h.links[0], h.links[len(h.links)-1], h.earliest, h.latest,
		func(linkID, at int64, visitor uint64) error {
			if _, concerned := slices.BinarySearch(h.links, linkID); concerned {
				h.record = binary.LittleEndian.AppendUint64(h.record[:0], visitor)
				failure = h.sorter.Add(disksort.Key{at, linkID, fromWarehouse}, h.record)
			}
			return failure
		})
	return cmp.Or(failure, err)
}

func (h *History) storeNew(ctx context.Context) (added int64, err error) {
	s, batch := h.service, h.replay.Batch()
	flush := func() error {
		if len(batch.Rows) == 0 {
			return nil
		}
		defer h.replay.Reset()
		err := s.InTurn(ctx, func(ctx context.Context) error { return s.Warehouse.AppendImported(ctx, batch) })
		if err == nil {
			added += int64(len(batch.Rows))
		}
		return err
	}
	pairs := pairing{fresh: func(visit []byte) {
		if h.dryRun {
			added++
		} else {
			h.replay.Add(visit)
		}
	}}
	err = h.sorter.Each(func(key disksort.Key, data []byte) error {
		pairs.moveTo(key[0], key[1])
		if visitor := binary.LittleEndian.Uint64(data); key[2] == fromWarehouse {
			pairs.addStored(visitor)
		} else {
			pairs.offer(visitor, data[8:])
		}
		if len(batch.Rows) >= rowsPerBatch {
			return flush()
		}
		return ctx.Err()
	})
	if err == nil {
		err = flush()
	}
	return added, err
}

// count covers every link of the log, since a crash may have come between its clicks and its counter.
func (h *History) count(ctx context.Context) error {
	for links := range slices.Chunk(h.links, linksPerCount) {
		if err := h.service.InTurn(ctx, func(ctx context.Context) error { return h.service.countImported(ctx, links) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) countImported(ctx context.Context, linkIDs []int64) error {
	counts, err := s.Warehouse.CountImported(ctx, linkIDs)
	if err != nil {
		return err
	}
	for part := range slices.Chunk(counts, linksPerWrite) {
		if err := s.Store.RaiseLogged(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

func explainScratch(err error) error {
	if errors.Is(err, syscall.ENOSPC) {
		return fault.Outage("disk_full", "the server's disk has no room to sort the clicks", err)
	}
	return err
}
