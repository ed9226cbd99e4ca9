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
	query := "SELECT " + columns + " FROM imported_counts c"
	if by == click.ByDomain || f.DomainID != 0 {
		query += " JOIN links l ON l.id = c.link_id"
	}
	read := func(condition string, args []any) error {
		condition += " AND (" + undatedClicks + " > 0 OR " + undatedBots + " > 0)"
		if f.DomainID != 0 {
			condition, args = condition+" AND l.domain_id = ?", append(args, f.DomainID)
		}
		return s.eachSlow(ctx, s.reads, query+condition+grouping, args, func(rows *sql.Rows) error {
			var u click.Undated
			err := rows.Scan(&u.ID, &u.Clicks, &u.Bots)
			if err == nil {
				visit(u)
			}
			return err
		})
	}
	if f.LinkIDs == nil {
		return s.explain(read(" WHERE c.space_id = ?", []any{f.SpaceID}))
	}
	return s.explain(byKeys([]string{"c.link_id"}, keysOf(f.LinkIDs), read))
}

func notNegative(number string) string {
	return "CASE WHEN " + number + " > 0 THEN " + number + " ELSE 0 END"
}
