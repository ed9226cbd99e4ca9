package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/jaunt/jaunt/internal/click"
)

// Totals returns the highest counts, and the positions of all journals. One statement reads both, so that they agree.
func (s *Store) Totals(ctx context.Context, limit int) (positions map[string]uint64, counts []click.Count, err error) {
	const query = `SELECT journal, counted_to, 0, 0, 0 FROM journal_positions UNION ALL SELECT '', link_id, clicks, bots, last_at
		FROM (SELECT link_id, clicks, bots, last_at FROM link_counts ORDER BY clicks DESC LIMIT ?) highest`
	positions = map[string]uint64{}
	err = s.eachSlow(ctx, s.reads, query, []any{limit}, func(rows *sql.Rows) error {
		var journal string
		var c click.Count
		err := rows.Scan(&journal, &c.LinkID, &c.Clicks, &c.Bots, (*micros)(&c.LastAt))
		if journal == "" {
			counts = append(counts, c)
		} else {
			positions[journal] = uint64(c.LinkID)
		}
		return err
	})
	return positions, counts, s.explain(err)
}

// InheritTotals adds what Totals gave in another region. If any of the marks or journals is known, another node was first.
func (s *Store) InheritTotals(ctx context.Context, positions map[string]uint64, counts []click.Count, marks map[string]int64) error {
	slices.SortFunc(counts, func(a, b click.Count) int { return cmp.Compare(a.LinkID, b.LinkID) })
	return s.write(ctx, nil, func(tx *Tx) error {
		for name := range marks {
			if _, known := gatherMarkRows.in(tx).get(key1(name)); known {
				return nil
			}
		}
		for journal := range positions {
			if _, known := positionRows.in(tx).get(key1(journal)); known {
				return nil
			}
		}
		for name, reached := range marks {
			gatherMarkRows.in(tx).put(gatherMark{name, reached})
		}
		for journal, to := range positions {
			positionRows.in(tx).put(journalPosition{journal, int64(to)})
		}
		tx.addGathered(counts)
		return nil
	})
}
