package warehouse

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"time"

	"github.com/jaunt/jaunt/internal/click"
)

const (
	dayMicroseconds = int64(24 * time.Hour / time.Microsecond)
	summaryStart    = "epoch_us(day::TIMESTAMP)"
	summaryNoon     = "epoch_us(day + INTERVAL 12 HOUR)"
)

// ArchiveOf tells whether clicks that the filter might select have left for the archive.
func (d *DuckDB) ArchiveOf(ctx context.Context, f click.Filter) (archive click.Archive, err error) {
	err = d.query(ctx, func(tx transaction) error {
		archive, err = tx.archiveOf(f)
		return err
	})
	return archive, err
}

func (tx transaction) archiveOf(f click.Filter) (archive click.Archive, err error) {
	var lastDay sql.NullTime
	if err := tx.row("SELECT max(day) FROM warehouse.archives", &lastDay); err != nil || !lastDay.Valid {
		return archive, err
	}
	from, to := rangeOf(f)
	var cut sql.NullBool
	err = tx.row(fmt.Sprintf(`
		SELECT bool_or(start < %[1]d OR start + %[3]d > %[2]d)
		FROM (SELECT %[4]s AS start FROM warehouse.summaries WHERE %[5]s) WHERE start + %[3]d > %[1]d AND start < %[2]d`,
		from, to, dayMicroseconds, summaryStart, ofLinks(f)), &cut)
	if cut.Valid {
		archive = click.Archive{Before: lastDay.Time.AddDate(0, 0, 1), Cut: cut.Bool}
	}
	return archive, err
}

func (tx transaction) addSummaries(t *tally, f click.Filter, groupKey string) error {
	from, to := rangeOf(f)
	var key int64
	var sum click.Totals
	return tx.each(fmt.Sprintf(`
		SELECT %s, sum(clicks)::BIGINT, sum(visitors)::BIGINT, sum(addresses)::BIGINT, sum(bots)::BIGINT
		FROM warehouse.summaries WHERE %s AND %s BETWEEN %d AND %d GROUP BY 1`, groupKey, ofLinks(f), summaryNoon, from, to-1),
		[]any{&key, &sum.Clicks, &sum.Visitors, &sum.Addresses, &sum.Bots}, func() { t.addSummary(key, sum) })
}

// rangeOf is in microseconds. No click lies before 1970.
func rangeOf(f click.Filter) (from, to int64) {
	if f.To.IsZero() {
		return max(microsecondsUp(f.From), 0), math.MaxInt64
	}
	return max(microsecondsUp(f.From), 0), microsecondsUp(f.To)
}
