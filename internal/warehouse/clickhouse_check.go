package warehouse

import (
	"context"
	"fmt"
	"strings"

	"github.com/jaunt/jaunt/internal/integrity"
)

// Check reads every column of every table, which has the server verify the checksums of their blocks.
func (c *ClickHouse) Check(ctx context.Context, r *integrity.Report) error {
	return c.query(ctx, func(s session) error {
		for _, definition := range clickHouseTables {
			table, _, _ := strings.Cut(definition, " ")
			var rows uint64
			err := s.eachOfMany("SELECT count() FROM "+table+" WHERE NOT ignore(*)", []any{&rows}, func() error { return nil })
			if r.Examine(int(rows)); err != nil {
				r.Addf(integrity.Damaged, "warehouse_unreadable", "the warehouse's table "+table, "%v", err)
			}
		}
		return nil
	})
}

func (c *ClickHouse) StoredPositions(ctx context.Context) (positions map[string]uint64, err error) {
	err = c.use(ctx, func(s session) (err error) {
		positions, err = s.byJournal("SELECT toString(journal), max(stored_to) FROM positions GROUP BY journal")
		return err
	})
	delete(positions, importJournal)
	return positions, err
}

// Tallies takes the archived imports off, since the summaries hold them too.
func (c *ClickHouse) Tallies(ctx context.Context, q integrity.TallyQuery) (tallies []integrity.Tally, err error) {
	links := fmt.Sprintf("link_id > %d AND link_id <= %d", q.After, q.UpTo)
	if q.LinkIDs != nil {
		links = oneOf("link_id", q.LinkIDs)
	}
	counted := "1 = 0"
	for journal, position := range q.Positions {
		counted += fmt.Sprint(" OR ", ofJournal(journal), " AND journal_offset < ", position)
	}
	err = c.query(ctx, func(s session) error {
		erased, err := s.erasures()
		if err != nil {
			return err
		}
		// Another region's erasure has yet to be repeated here, whatever its stage.
		var erasing []int64
		for _, e := range erased {
			if e.stage < erasureRecounted || c.options.Region != 0 {
				erasing = append(erasing, e.linkID)
			}
		}
		var t integrity.Tally
		var last, summarised, underWay int64
		return s.eachOfMany(fmt.Sprintf(`
			SELECT link_id, sum(people), sum(robots), max(latest), sum(brought), max(summarised), max(erasing) FROM (
				SELECT link_id, toInt64(countIf((%[3]s) AND bot = 0)) AS people, toInt64(countIf((%[3]s) AND bot = 1)) AS robots,
					maxIf(clicked_at, (%[3]s) AND bot = 0) AS latest, toInt64(countIf(%[4]s)) AS brought, toInt64(0) AS summarised, toInt64(0) AS erasing
				FROM clicks WHERE %[1]s AND NOT %[2]s GROUP BY link_id
				UNION ALL SELECT link_id, clicks AS people, bots AS robots, toInt64(0) AS latest, toInt64(0) AS brought,
					toInt64(1) AS summarised, toInt64(0) AS erasing FROM summaries WHERE %[1]s AND NOT %[5]s
				UNION ALL SELECT link_id, bot - 1 AS people, -bot AS robots, toInt64(0) AS latest, toInt64(1) AS brought,
					toInt64(1) AS summarised, toInt64(0) AS erasing FROM archived_imports WHERE %[1]s AND NOT %[2]s
				UNION ALL SELECT link_id, toInt64(0) AS people, toInt64(0) AS robots, toInt64(0) AS latest, toInt64(0) AS brought,
					toInt64(0) AS summarised, toInt64(1) AS erasing FROM erasures WHERE %[1]s AND %[6]s
			) GROUP BY link_id ORDER BY link_id LIMIT %[7]d`,
			links, erased.hidden(), counted, ofJournal(importJournal), oneOf("link_id", erased.links()), oneOf("link_id", erasing), q.Limit,
		), []any{&t.LinkID, &t.Clicks, &t.Bots, &last, &t.Imported, &summarised, &underWay}, func() error {
			t.LastAt, t.Summarised, t.Erasing = lastClickAt(last, last), summarised > 0, underWay > 0
			tallies = append(tallies, t)
			return nil
		})
	})
	return tallies, err
}
