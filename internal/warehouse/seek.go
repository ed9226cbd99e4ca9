package warehouse

import (
	"context"
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/click"
)

// Seek counts a scan's clicks, and finds the position that lies behind so many of the newest. It is nil at the start
// and past the end. Counting by the hour first means that only one hour is ever sorted.
func (d *DuckDB) Seek(ctx context.Context, scan click.Scan, skipped int64) (after *click.Position, total int64, err error) {
	hourOfClick := fmt.Sprint("epoch_us(clicked_at) // ", time.Hour.Microseconds())
	err = d.query(ctx, func(tx transaction) error {
		condition, err := tx.where(scan.Filter)
		if err != nil {
			return err
		}
		from := " FROM warehouse.clicks WHERE " + condition + ofAudience(scan.Audience)
		var hour, count, soughtHour, within int64
		total = 0
		err = tx.each("SELECT "+hourOfClick+", count(*)"+from+" GROUP BY 1 ORDER BY 1 DESC", []any{&hour, &count}, func() {
			if total < skipped {
				soughtHour, within = hour, skipped-total-1
			}
			total += count
		})
		if err != nil || skipped == 0 || skipped >= total {
			return err
		}
		after = &click.Position{}
		return tx.row(fmt.Sprintf(
			"SELECT epoch_us(clicked_at), journal_offset%s AND %s = %d ORDER BY clicked_at DESC, journal_offset DESC LIMIT 1 OFFSET %d",
			from, hourOfClick, soughtHour, within), &after.At, &after.Offset)
	})
	return after, total, err
}
