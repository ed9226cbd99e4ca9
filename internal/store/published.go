package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/change"
)

type publishedLane struct{ lane, publishedTo int64 }

var publishedRows = newTable("published_lanes", "lane", "published_to",
	func(p *publishedLane) one[int64] { return key1(p.lane) },
	func(p *publishedLane, f []any) []any { return append(f, &p.lane, &p.publishedTo) })

// OwnLane is the lane that this process writes.
func (s *Store) OwnLane() int64 { return s.feed.laneID }

// ChangesAfter returns the next changes of a lane, in order. Any that it passes over have been trimmed.
func (s *Store) ChangesAfter(ctx context.Context, lane, after int64) ([]change.Change, error) {
	changes, err := s.feed.changesFrom(ctx, s.reads, lane, after)
	return changes, s.explain(err)
}

// LaneProgress lists the lanes, and deletes the positions of those that have been trimmed.
func (s *Store) LaneProgress(ctx context.Context) ([]change.Progress, error) {
	// Positions are read first, so that one without a lane cannot be that of a new lane.
	positions, err := selectRows(ctx, s.engine, publishedRows, "")
	if err != nil {
		return nil, err
	}
	lanes, err := selectRows(ctx, s.engine, laneRows, "")
	if err != nil {
		return nil, err
	}
	unmatched := make(map[int64]int64, len(positions))
	for _, p := range positions {
		unmatched[p.lane] = p.publishedTo
	}
	progress := make([]change.Progress, len(lanes))
	for i, l := range lanes {
		progress[i] = change.Progress{Lane: l.id, Head: l.head, Published: unmatched[l.id]}
		delete(unmatched, l.id)
	}
	if len(unmatched) == 0 {
		return progress, nil
	}
	return progress, s.write(ctx, nil, func(tx *Tx) error {
		for lane := range unmatched {
			publishedRows.in(tx).remove(key1(lane))
		}
		return nil
	})
}

// SavePublished never moves a position back, since several nodes may publish one lane.
func (s *Store) SavePublished(ctx context.Context, lane, to int64) error {
	return s.write(ctx, nil, func(tx *Tx) error {
		if saved, _ := publishedRows.in(tx).get(key1(lane)); saved.publishedTo < to {
			publishedRows.in(tx).put(publishedLane{lane, to})
		}
		return nil
	})
}
