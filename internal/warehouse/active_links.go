package warehouse

import (
	"context"
	"fmt"
	"math"
	"time"
)

// ActiveLinks counts the links of all spaces that people have clicked since a recent time.
func (d *DuckDB) ActiveLinks(ctx context.Context, since time.Time) (count int64, err error) {
	err = d.query(ctx, func(tx transaction) error {
		const query = "SELECT count(DISTINCT link_id) FROM warehouse.clicks WHERE clicked_at >= make_timestamp(%d) AND NOT bot"
		return tx.each(fmt.Sprintf(query, since.UnixMicro()), []any{&count}, func() {})
	})
	return count, err
}

// ActiveLinks estimates a large count, which keeps the query's memory small.
func (c *ClickHouse) ActiveLinks(ctx context.Context, since time.Time) (count int64, err error) {
	err = c.query(ctx, func(s session) error {
		return s.row("SELECT toInt64(uniq(link_id)) FROM clicks WHERE bot = 0 AND "+ofTimes(since.UnixMicro(), math.MaxInt64), &count)
	})
	return count, err
}
