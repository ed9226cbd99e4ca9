package warehouse

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/click"
)

// ClicksBetween counts each link's clicks by people from each bound to the next. An archived day counts at its noon.
func (d *DuckDB) ClicksBetween(ctx context.Context, spaceID int64, linkIDs []int64, bounds []time.Time) (map[int64][]int64, error) {
	counts, f := noClicksBetween(spaceID, linkIDs, bounds)
	var spans strings.Builder
	for i, end := range bounds[1:] {
		fmt.Fprintf(&spans, " WHEN moment < %d THEN %d", microsecondsUp(end), i)
	}
	from, to := rangeOf(f)
	return counts, d.query(ctx, func(tx transaction) error {
		condition, err := tx.where(f)
		if err != nil {
			return err
		}
		var linkID, span, clicks int64
		return tx.each(fmt.Sprintf(`
			SELECT link_id, CASE%s END, sum(clicks)::BIGINT FROM (
				SELECT link_id, epoch_us(clicked_at) AS moment, 1 AS clicks FROM warehouse.clicks WHERE %s AND NOT bot
				UNION ALL
				SELECT link_id, %[3]s, clicks FROM warehouse.summaries WHERE %[4]s AND %[3]s BETWEEN %[5]d AND %[6]d
			) GROUP BY 1, 2`, spans.String(), condition, summaryNoon, ofLinks(f), from, to-1),
			[]any{&linkID, &span, &clicks}, func() { counts[linkID][span] = clicks })
	})
}

// noClicksBetween returns counts of zero, and the filter for the clicks to add to them.
func noClicksBetween(spaceID int64, linkIDs []int64, bounds []time.Time) (map[int64][]int64, click.Filter) {
	counts := make(map[int64][]int64, len(linkIDs))
	for _, id := range linkIDs {
		counts[id] = make([]int64, len(bounds)-1)
	}
	return counts, click.Filter{SpaceID: spaceID, LinkIDs: linkIDs, From: bounds[0], To: bounds[len(bounds)-1]}
}
