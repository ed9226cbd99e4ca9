package warehouse

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/click"
)

const (
	countsOfClicks = `toInt64(countIf(bot = 0)), toInt64(uniqExactIf(visitor_hash, bot = 0)),
		toInt64(uniqExactIf(address_hash, bot = 0)), toInt64(countIf(bot = 1))`
	noonOfSummary = "day_start + 43200000000"
)

func totalsTargets(t *click.Totals, before ...any) []any {
	return append(before, &t.Clicks, &t.Visitors, &t.Addresses, &t.Bots)
}

// Report takes its totals and its rows from one query, so that they agree while clicks arrive.
func (c *ClickHouse) Report(ctx context.Context, f click.Filter, g click.Grouping) (report click.Report, err error) {
	t := newTally(g, c.options.MemoryBytes)
	err = c.query(ctx, func(s session) error {
		chosen, err := s.selectionOf(f)
		if err != nil {
			return err
		}
		if err := s.addClicks(t, chosen.clicks, g); err != nil {
			return err
		}
		if report.Archive, err = s.archiveOf(f, chosen); err != nil || report.Archive.Before.IsZero() || len(f.Dimensions) > 0 {
			return err
		}
		return s.addSummaries(t, f, chosen, g)
	})
	if err == nil && g.Undated != nil {
		err = t.addUndated(g)
	}
	report.Totals = t.Totals
	report.Groups, _, report.More = choose(t.groups, g)
	return report, err
}

func (s session) addClicks(t *tally, condition string, g click.Grouping) error {
	var row click.Totals
	var id int64
	var text string
	key, target := string(g.By)+"_id", any(&id)
	switch {
	case !t.grouped:
		return s.row("SELECT "+countsOfClicks+" FROM clicks WHERE "+condition, totalsTargets(&t.Totals)...)
	case g.Period != nil:
		var first, last int64
		if err := s.row("SELECT min(clicked_at), max(clicked_at) FROM clicks WHERE "+condition, &first, &last); err != nil {
			return err
		}
		// No list of periods could reach the clicks of a wild clock.
		first, last = min(max(first, 0), lastDay*dayMicroseconds), min(max(last, 0), lastDay*dayMicroseconds)
		covering := periodsAround(g.Period, first, last)
		key, condition = covering.startOf("clicked_at"), condition+" AND "+ofTimes(covering.starts[0], covering.end-1)
	case g.By != click.ByLink && g.By != click.ByDomain:
		if err := checkDimension(g.By); err != nil {
			return err
		}
		key, target = string(g.By), &text
	}
	query := fmt.Sprintf("SELECT %s AS row_key, %s FROM clicks WHERE %s GROUP BY row_key WITH TOTALS", key, countsOfClicks, condition)
	return s.each(query, totalsTargets(&row, target), func() error {
		if row.Clicks > 0 && text != "" {
			t.groups = append(t.groups, click.Group{Text: text, Clicks: row.Clicks, Visitors: row.Visitors})
		} else {
			t.addToGroup(id, row)
		}
		return t.checkSize()
	}, totalsTargets(&t.Totals, target)...)
}

func (s session) addSummaries(t *tally, f click.Filter, chosen selection, g click.Grouping) error {
	key := "toInt64(0 * link_id)" // A constant would be read as a column's number.
	if g.Period != nil {
		key = noonOfSummary
	} else if g.By == click.ByLink || g.By == click.ByDomain {
		key = string(g.By) + "_id"
	}
	var id int64
	var sum click.Totals
	from, to := rangeOf(f)
	return s.each(fmt.Sprintf(`SELECT %s AS row_key, sum(clicks), sum(visitors), sum(addresses), sum(bots)
		FROM summaries WHERE %s AND %s BETWEEN %d AND %d GROUP BY row_key`, key, chosen.summaries, noonOfSummary, from, to-1,
	), totalsTargets(&sum, &id), func() error {
		t.addSummary(id, sum)
		return nil
	})
}

// ArchiveOf tells whether clicks that the filter might select were archived before they came to this warehouse.
func (c *ClickHouse) ArchiveOf(ctx context.Context, f click.Filter) (archive click.Archive, err error) {
	err = c.query(ctx, func(s session) error {
		chosen, err := s.selectionOf(f)
		if err == nil {
			archive, err = s.archiveOf(f, chosen)
		}
		return err
	})
	return archive, err
}

func (s session) archiveOf(f click.Filter, chosen selection) (archive click.Archive, err error) {
	var touched, cut uint64
	from, to := rangeOf(f)
	err = s.row(fmt.Sprintf(`SELECT count(), countIf(day_start < %[1]d OR day_start + %[3]d > %[2]d)
		FROM summaries WHERE %[4]s AND day_start + %[3]d > %[1]d AND day_start < %[2]d`, from, to, dayMicroseconds, chosen.summaries), &touched, &cut)
	if err != nil || touched == 0 {
		return archive, err
	}
	var last int64
	err = s.row("SELECT max(day_start) FROM summaries", &last)
	return click.Archive{Before: time.UnixMicro(last + dayMicroseconds).UTC(), Cut: cut > 0}, err
}

// ClicksBetween counts each link's clicks by people from each bound to the next. An archived day counts at its noon.
func (c *ClickHouse) ClicksBetween(ctx context.Context, spaceID int64, linkIDs []int64, bounds []time.Time) (map[int64][]int64, error) {
	counts, f := noClicksBetween(spaceID, linkIDs, bounds)
	starts := columnOf(bounds, microsecondsUp)
	var spans periods
	for i, end := range starts[1:] {
		// A zone may skip a whole day.
		if end > starts[i] {
			spans.add(starts[i], end)
		}
	}
	return counts, c.query(ctx, func(s session) error {
		chosen, err := s.selectionOf(f)
		if err != nil || spans.starts == nil {
			return err
		}
		var linkID, moment, clicks int64
		add := func() error {
			next, _ := slices.BinarySearch(starts, moment+1)
			counts[linkID][next-1] += clicks
			return nil
		}
		targets := []any{&linkID, &moment, &clicks}
		err = s.each(fmt.Sprintf("SELECT link_id, %s AS moment, toInt64(count()) FROM clicks WHERE %s AND bot = 0 GROUP BY link_id, moment",
			spans.startOf("clicked_at"), chosen.clicks), targets, add)
		if err != nil {
			return err
		}
		return s.each(fmt.Sprintf("SELECT link_id, %[1]s, clicks FROM summaries WHERE %s AND %[1]s BETWEEN %[3]d AND %d",
			noonOfSummary, chosen.summaries, starts[0], spans.end-1), targets, add)
	})
}
