package store

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/jaunt/jaunt/internal/link"
)

// TallyLinks sums up one narrow index and takes the deleted links off, which spares reading the links themselves.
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
	q := s.selectByAge(scan.SpaceID, link.Index{}, false)
	if scan.Order == link.ByClicks {
		q = s.selectWhole(scan.SpaceID, scan.Order)
	}
	if !scan.Deleted {
		q.where("l.deleted_at = 0")
	}
	direction := "ASC"
	if scan.Descending {
		direction = "DESC"
	}
	query := fmt.Sprintf("SELECT %s, %s%s ORDER BY %[1]s %[4]s, %[2]s %[4]s LIMIT ? OFFSET ?", q.order, q.id, q, direction)
	err = s.eachSlow(ctx, s.reads, query, append(q.args, scan.Limit, skip), func(rows *sql.Rows) error {
		var p link.Position
		err := rows.Scan(&p.Number, &p.ID)
		found = append(found, p)
		return err
	})
	return found, s.explain(err)
}

func (s *Store) RecentLinksTo(ctx context.Context, spaceID int64, mark link.Mark, newest int, url string) ([]int64, error) {
	return s.numbers(ctx, `SELECT l.id FROM
		(SELECT link_id, created_at FROM link_marks WHERE space_id = ? AND mark = ? ORDER BY created_at DESC, link_id DESC LIMIT ?) m
		JOIN links l ON l.id = m.link_id WHERE l.url = ? ORDER BY m.created_at, m.link_id`, spaceID, int64(mark), newest, url)
}
