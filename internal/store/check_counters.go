package store

import (
	"context"
	"math"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/integrity"
)

func (s *Store) CountersAfter(ctx context.Context, linkID int64, limit int) (counted integrity.Counted, upTo int64, err error) {
	const rest = "WHERE link_id > ? AND link_id <= ? ORDER BY link_id LIMIT ?"
	if counted.Positions, err = s.CountedPositions(ctx); err != nil {
		return counted, 0, err
	}
	counted.Counters, upTo = map[int64]integrity.Counter{}, math.MaxInt64
	counts, err := selectRows(ctx, s.engine, countRows, rest, linkID, upTo, limit)
	if err != nil {
		return counted, 0, err
	}
	for _, count := range counts {
		counted.Counters[count.LinkID] = integrity.Counter{Count: count}
	}
	if len(counts) == limit {
		upTo = counts[limit-1].LinkID
	}
	brought, err := selectRows(ctx, s.engine, importedRows, rest, linkID, upTo, limit)
	for _, m := range brought {
		counted.Counters[m.LinkID] = integrity.Counter{Count: counted.Counters[m.LinkID].Count, Imported: m}
	}
	if len(brought) == limit {
		upTo = brought[limit-1].LinkID
	}
	return counted, upTo, err
}

// CountersOf locks the positions, which every addition of clicks moves.
func (s *Store) CountersOf(ctx context.Context, linkIDs []int64) (counted integrity.Counted, err error) {
	err = s.writeAlone(ctx, func(tx *Tx) error {
		counted = integrity.Counted{Positions: map[string]uint64{}, Counters: map[int64]integrity.Counter{}}
		journals := selectIn(tx, positionRows, "")
		for _, p := range journals {
			positionRows.in(tx).want(key1(p.journal))
		}
		for _, p := range journals {
			locked, _ := positionRows.in(tx).get(key1(p.journal))
			counted.Positions[p.journal] = uint64(locked.countedTo)
		}
		for _, id := range linkIDs {
			tx.WantImported(id)
			countRows.in(tx).want(key1(id))
		}
		for _, id := range linkIDs {
			brought, _ := importedRows.in(tx).get(key1(id))
			count, _ := countRows.in(tx).get(key1(id))
			counted.Counters[id] = integrity.Counter{Count: count, Imported: brought}
		}
		// A new journal's row could not be locked.
		if len(selectIn(tx, positionRows, "")) != len(journals) && tx.err == nil {
			tx.err = errOvertaken
		}
		return nil
	})
	return counted, err
}

func (s *Store) CorrectCounters(ctx context.Context, differences []click.Count) error {
	return s.writeAlone(ctx, func(tx *Tx) error {
		for _, d := range differences {
			tx.WantLink(d.LinkID)
		}
		var rows []*click.Count
		var ids []int64
		for _, d := range differences {
			if l, found := tx.Link(d.LinkID); found && !l.IsErased() {
				rows, ids = append(rows, &d), append(ids, d.LinkID)
			}
		}
		tx.deferred = append(tx.deferred, func() {
			countRows.insert(tx, rows, addingCounts(tx.engine.dialect))
			tx.indexCounts(ids)
		})
		return nil
	})
}
