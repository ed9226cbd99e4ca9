package store

import (
	"context"
	"database/sql"

	"github.com/jaunt/jaunt/internal/click"
)

// These are click.Imported's Count less what was logged. The first is negative where the log has more than the total.
const (
	undatedClicks = "c.visits - c.logged_clicks - CASE WHEN c.bots > c.logged_bots THEN c.bots ELSE c.logged_bots END"
	undatedBots   = "c.bots - c.logged_bots"
)

// EachUndated visits what the filter's links brought along beyond their click logs: once for each link if by is
// click.ByLink, and otherwise in sums. The filter's range and dimensions play no part.
func (s *Store) EachUndated(ctx context.Context, f click.Filter, by click.Dimension, visit func(click.Undated)) error {
	clicks, bots := notNegative(undatedClicks), notNegative(undatedBots)
	sums := "COALESCE(SUM(" + clicks + "), 0), COALESCE(SUM(" + bots + "), 0)"
	columns, grouping := "0, "+sums, ""
	switch by {
	case click.ByLink:
		columns = "c.link_id, " + clicks + ", " + bots
	case click.ByDomain:
		columns, grouping = "l.domain_id, "+sums, " GROUP BY l.domain_id"
	}
	readFrom := func(q querier, from string) error {
		read := func(condition string, args []any) error {
			condition += " AND (" + undatedClicks + " > 0 OR " + undatedBots + " > 0)"
			if f.DomainID != 0 {
				condition, args = condition+" AND l.domain_id = ?", append(args, f.DomainID)
			}
			return s.eachSlow(ctx, q, "SELECT "+columns+" FROM "+from+condition+grouping, args, func(rows *sql.Rows) error {
				var u click.Undated
				err := rows.Scan(&u.ID, &u.Clicks, &u.Bots)
				if err == nil {
					visit(u)
				}
				return err
			})
		}
		if f.LinkIDs == nil {
			return read(" WHERE c.space_id = ?", []any{f.SpaceID})
		}
		return byKeys([]string{"c.link_id"}, keysOf(f.LinkIDs), read)
	}
	if by != click.ByDomain && f.DomainID == 0 {
		return s.explain(readFrom(s.reads, "imported_counts c"))
	}
	return s.viewLinksSlowly(ctx, f.SpaceID, func(v *linkView) error {
		for _, table := range v.tables {
			if err := readFrom(v.snapshot, "imported_counts c JOIN "+table+" l ON l.id = c.link_id"); err != nil {
				return err
			}
		}
		return nil
	})
}

func notNegative(number string) string {
	return "CASE WHEN " + number + " > 0 THEN " + number + " ELSE 0 END"
}
