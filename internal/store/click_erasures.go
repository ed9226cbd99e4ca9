package store

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/click"
)

// lastClickErasure names the mark that numbers the erasures. Its lock makes them commit in that order.
const lastClickErasure = "erasures"

var clickErasureRows = newTable("click_erasures", "link_id", "erased_before region log_position warehouse",
	func(e *click.Erasure) one[int64] { return key1(e.LinkID) },
	func(e *click.Erasure, f []any) []any {
		return append(f, &e.LinkID, (*micros)(&e.Before), (*int64)(&e.Region), &e.Position, &e.Warehouse)
	})

// AddClickErasures keeps each link's latest erasure, and gives the new ones their positions. It returns the last of all.
func (s *Store) AddClickErasures(ctx context.Context, erasures []click.Erasure) (position int64, err error) {
	err = s.write(ctx, nil, func(tx *Tx) error {
		last, _ := gatherMarkRows.in(tx).get(key1(lastClickErasure))
		for _, e := range erasures {
			if known, _ := clickErasureRows.in(tx).get(key1(e.LinkID)); e.Before.After(known.Before) {
				last.reached++
				e.Position = last.reached
				clickErasureRows.in(tx).put(e)
			}
		}
		gatherMarkRows.in(tx).put(gatherMark{lastClickErasure, last.reached})
		position = last.reached
		return nil
	})
	return position, err
}

func (s *Store) ClickErasuresAfter(ctx context.Context, position int64, limit int) ([]click.Erasure, error) {
	return selectRows(ctx, s.engine, clickErasureRows, "WHERE log_position > ? ORDER BY log_position LIMIT ?", position, limit)
}

// ClicksErasedBefore leaves out the links whose clicks were never erased.
func (s *Store) ClicksErasedBefore(ctx context.Context, linkIDs []int64) (map[int64]time.Time, error) {
	times := map[int64]time.Time{}
	return times, readRows(ctx, s.engine, clickErasureRows, keysOf(linkIDs), func(e *click.Erasure) { times[e.LinkID] = e.Before })
}
