package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/erasure"
)

type gatherMark struct {
	name    string
	reached int64
}

var gatherMarkRows = newTable("gather_marks", "name", "reached",
	func(m *gatherMark) one[string] { return key1(m.name) },
	func(m *gatherMark, f []any) []any { return append(f, &m.name, &m.reached) })

// earlyCountRows has the links whose clicks came from another region before they did.
var earlyCountRows = newTable("early_counts", "link_id", "",
	func(linkID *int64) one[int64] { return key1(*linkID) },
	func(linkID *int64, f []any) []any { return append(f, linkID) })

// GatherMarks leaves out the names that were never saved.
func (s *Store) GatherMarks(ctx context.Context, names ...string) (map[string]int64, error) {
	marks := map[string]int64{}
	return marks, readRows(ctx, s.engine, gatherMarkRows, keysOf(names), func(m *gatherMark) { marks[m.name] = m.reached })
}

// AddGathered counts the clicks that lie beyond their journals' saved positions, and saves the marks, in one transaction.
// Unlike AddCounts, it may be given the same clicks in any other batches, and by several nodes.
func (s *Store) AddGathered(ctx context.Context, batches []*click.Batch, marks map[string]int64) error {
	return s.write(ctx, nil, func(tx *Tx) error {
		from := make([]uint64, len(batches))
		for i, b := range batches {
			saved, _ := positionRows.in(tx).get(key1(b.Journal))
			if from[i] = uint64(saved.countedTo); from[i] < b.To {
				positionRows.in(tx).put(journalPosition{b.Journal, int64(b.To)})
			}
		}
		tx.addGathered(click.Sum(batches, from))
		for name := range marks {
			gatherMarkRows.in(tx).want(key1(name))
		}
		for name, reached := range marks {
			gatherMarkRows.in(tx).put(gatherMark{name, reached})
		}
		return nil
	})
}

func (tx *Tx) addGathered(counts []click.Count) {
	if len(counts) == 0 {
		return
	}
	rows := make([]*click.Count, len(counts))
	var clicked []int64
	for i := range counts {
		if rows[i] = &counts[i]; counts[i].Clicks > 0 {
			clicked = append(clicked, counts[i].LinkID)
			rankRows.in(tx).want(key1(counts[i].LinkID))
		}
	}
	tx.bringBackClicked(clicked)
	for _, linkID := range clicked {
		if _, found := rankRows.in(tx).get(key1(linkID)); !found {
			earlyCountRows.in(tx).put(linkID)
		}
	}
	tx.deferred = append(tx.deferred, func() { countRows.insert(tx, rows, addingCounts(tx.engine.dialect)) }, func() { tx.indexCounts(clicked) })
}

// RankEarlyCounts gives some of the links that have come after their clicks their place in the order of clicks.
func (s *Store) RankEarlyCounts(ctx context.Context) error {
	ids, err := s.numbers(ctx, "SELECT e.link_id FROM early_counts e JOIN link_ranks r ON r.link_id = e.link_id LIMIT ?", trimBatch)
	if err != nil || len(ids) == 0 {
		return err
	}
	return s.write(ctx, nil, func(tx *Tx) error {
		for _, linkID := range ids {
			earlyCountRows.in(tx).remove(key1(linkID))
		}
		tx.deferred = append(tx.deferred, func() { tx.indexCounts(ids) })
		return nil
	})
}

// DeletedAmong returns those of the spaces that have been deleted.
func (s *Store) DeletedAmong(ctx context.Context, spaceIDs []int64) (map[int64]bool, error) {
	keys, deleted := make([]two[string, int64], len(spaceIDs)), map[int64]bool{}
	for i, id := range spaceIDs {
		keys[i] = keyOfErasure(erasure.Subject{Kind: erasure.OfSpace, ID: id})
	}
	return deleted, readRows(ctx, s.engine, erasureRows, keys, func(o *erasure.Order) { deleted[o.ID] = true })
}
