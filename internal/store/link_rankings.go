package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/page"
)

// TallyLinks sums up one narrow index and takes the deleted links off, which spares reading the links themselves.
// A deleted link is never cold.
func (s *Store) TallyLinks(ctx context.Context, spaceID int64, deleted link.Mark) (tally link.Tally, err error) {
	query := "SELECT COUNT(*), COALESCE(SUM(clicks), 0) FROM link_ranks" + s.usingIndex("link_ranks_by_clicks") + ` WHERE space_id = ?
		UNION ALL SELECT -COUNT(*), -COALESCE(SUM(r.clicks), 0)
		FROM link_marks m JOIN links l ON l.id = m.link_id JOIN link_ranks r ON r.link_id = m.link_id
		WHERE m.space_id = ? AND m.mark = ? AND l.deleted_at <> 0`
	err = s.eachSlow(ctx, s.reads, query, []any{spaceID, spaceID, int64(deleted)}, func(rows *sql.Rows) error {
		var part link.Tally
		err := rows.Scan(&part.Links, &part.Clicks)
		tally.Links, tally.Clicks = tally.Links+part.Links, tally.Clicks+part.Clicks
		return err
	})
	return tally, s.explain(err)
}

// RankedPositions takes the orders by creation and by clicks.
func (s *Store) RankedPositions(ctx context.Context, scan link.Scan, skip int64) (found []link.Position, err error) {
	from := func(table string) *linkSelection {
		q := s.selectByAge(table, scan.SpaceID, link.Index{}, false)
		if scan.Order == link.ByClicks {
			q = s.selectWhole(table, scan.SpaceID, scan.Order)
		}
		if !scan.Deleted {
			q.where("l.deleted_at = 0")
		}
		return q
	}
	err = s.viewLinksSlowly(ctx, scan.SpaceID, func(v *linkView) error {
		return v.eachInOrder(ctx, "", from, scan.Descending, page.Span{Offset: skip, Limit: int64(scan.Limit)}, func(rows *sql.Rows) error {
			var p link.Position
			err := rows.Scan(&p.Number, &p.ID)
			found = append(found, p)
			return err
		})
	})
	return found, err
}

// RecentLinksTo reads by ID those that the join does not find, which are cold.
func (s *Store) RecentLinksTo(ctx context.Context, spaceID int64, mark link.Mark, newest int, url string) (ids []int64, err error) {
	const query = `SELECT m.link_id, COALESCE(l.id, 0) FROM
		(SELECT link_id, created_at FROM link_marks WHERE space_id = ? AND mark = ? ORDER BY created_at DESC, link_id DESC LIMIT ?) m
		LEFT JOIN links l ON l.id = m.link_id WHERE l.url = ? OR l.id IS NULL ORDER BY m.created_at, m.link_id`
	var cold []int64
	fits := map[int64]bool{}
	err = s.read(ctx, query, []any{spaceID, int64(mark), newest, url}, func(rows *sql.Rows) error {
		var id, joined int64
		err := rows.Scan(&id, &joined)
		if ids, fits[id] = append(ids, id), joined != 0; joined == 0 {
			cold = append(cold, id)
		}
		return err
	})
	if err == nil {
		err = readRows(ctx, s.engine, routeRows, keysOf(cold), func(l *link.Link) { fits[l.ID] = l.URL == url })
	}
	return slices.DeleteFunc(ids, func(id int64) bool { return !fits[id] }), err
}
