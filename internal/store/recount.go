package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/click"
)

func (s *Store) CountedPositions(ctx context.Context) (map[string]uint64, error) {
	var rows []journalPosition
	err := s.each(ctx, s.reads, positionRows.selectAll(), nil, positionRows.collect(&rows))
	positions := make(map[string]uint64, len(rows))
	for _, row := range rows {
		positions[row.journal] = uint64(row.countedTo)
	}
	return positions, s.explain(err)
}

// Recount leaves out a link that has been erased with its space meanwhile.
func (s *Store) Recount(ctx context.Context, count click.Count) error {
	replacing := countRows.overwriting(s.dialect, countRows.valueColumns())
	return s.write(ctx, nil, func(tx *Tx) error {
		l, found := tx.Link(count.LinkID)
		if !found {
			return nil
		}
		tx.bringBack(l.ID)
		tx.removeEnding(&l)
		imported, _ := importedRows.in(tx).get(key1(count.LinkID))
		sum := imported.Count()
		sum.LinkID, sum.Clicks, sum.Bots = count.LinkID, sum.Clicks+count.Clicks, sum.Bots+count.Bots
		if count.LastAt.After(sum.LastAt) {
			sum.LastAt = count.LastAt
		}
		tx.deferred = append(tx.deferred, func() {
			countRows.insert(tx, []*click.Count{&sum}, replacing)
			tx.indexCounts([]int64{sum.LinkID})
		})
		return nil
	})
}
