package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/link"
)

// maxSorted is the most links that a scan sorts. With more, it follows the index of its order instead of its own.
const maxSorted = 5000

// linkSelection selects links, which it calls l.
type linkSelection struct {
	selection
	// order and id are the columns that it yields them by.
	order, id string
	// list is a FROM without the links, if the selection only follows a table that lists the hot and the cold alike.
	list string
}

// selector selects from one of the tables of links.
type selector func(table string) *linkSelection

// selectByAge reads a scan's index, each of which has the links in the order of their creation.
func (d *dialect) selectByAge(table string, spaceID int64, by link.Index, paced bool) *linkSelection {
	q := &linkSelection{selection: selection{from: table + " l"}, order: "l.created_at", id: "l.id"}
	through := func(list string) {
		q.list = list + " t"
		q.from, q.order, q.id = q.list+" JOIN "+table+" l ON l.id = t.link_id", "t.created_at", "t.link_id"
		q.where("t.space_id = ?", spaceID)
	}
	switch now, span := toMicros(by.ExpiringAt), link.ExpiringSpan.Microseconds(); {
	case by.ExternalID != "":
		// The last term repeats the partial index's condition, without which SQLite would not use it.
		q.where("l.space_id = ? AND l.external_id = ? AND l.external_id <> ''", spaceID, by.ExternalID)
		if by.Tag != "" {
			q.from += " JOIN link_tags t ON t.link_id = l.id AND t.created_at = l.created_at"
			q.where("t.space_id = ? AND t.tag = ?", spaceID, by.Tag)
		}
	case by.Tag != "":
		through("link_tags")
		q.where("t.tag = ?", by.Tag)
	case by.Mark != 0:
		through("link_marks")
		q.where("t.mark = ?", int64(by.Mark))
	case now != 0:
		through("link_endings")
		q.where("t.expires_at > ? AND t.expires_at <= ? AND t.last_at >= ?", now, now+span, now-span)
	case !by.ExpiredAt.IsZero():
		// Without the join, MySQL would read each whole link before it looks at the expiry in the index.
		q.from, q.order, q.id = table+" t"+d.usingIndex(table+"_by_expiry")+" JOIN "+table+" l ON l.id = t.id", "t.created_at", "t.id"
		expired := "t.expires_at <= ?"
		if paced {
			// This index holds every link that will ever expire. A few that have not keep each batch short, so that the
			// caller can look at its clock in between.
			expired = "(" + expired + " OR t.id % 127 = 0)"
		}
		q.where("t.space_id = ? AND t.expires_at <> 0 AND "+expired, spaceID, toMicros(by.ExpiredAt))
	default:
		q.from += d.usingIndex(table + "_by_age")
		q.where("l.space_id = ?", spaceID)
	}
	return q
}

// selectAmong sorts a few links. Their IDs are written out, since engines limit the arguments of a statement.
func selectAmong(table string, ids []int64, order link.Order) *linkSelection {
	q := &linkSelection{selection: selection{from: table + " l"}, order: "l.created_at", id: "l.id"}
	switch order {
	case link.ByCode:
		q.order = "l.code"
	case link.ByClicks:
		q.from, q.order = q.from+" LEFT JOIN link_counts c ON c.link_id = l.id", "COALESCE(c.clicks, 0)"
	}
	written := make([]string, len(ids))
	for i, id := range ids {
		written[i] = strconv.FormatInt(id, 10)
	}
	q.where("l.id IN (" + strings.Join(written, ",") + ")")
	return q
}

// selectWhole reads all of a space by code or by clicks.
func (d *dialect) selectWhole(table string, spaceID int64, order link.Order) *linkSelection {
	if order == link.ByCode {
		q := &linkSelection{selection: selection{from: table + " l" + d.usingIndex(table+"_by_code")}, order: "l.code", id: "l.id"}
		q.where("l.space_id = ?", spaceID)
		return q
	}
	q := &linkSelection{list: "link_ranks r" + d.usingIndex("link_ranks_by_clicks"), order: "r.clicks", id: "r.link_id"}
	q.from = q.list + " JOIN " + table + " l ON l.id = r.link_id"
	q.where("r.space_id = ?", spaceID)
	return q
}

// selectFor returns nil if the scan can find nothing.
func (v *linkView) selectFor(ctx context.Context, scan *link.Scan) (_ selector, err error) {
	narrowed := func(table string) *linkSelection {
		return v.engine.selectByAge(table, scan.SpaceID, scan.Index, scan.Order == link.ByCreation)
	}
	whole := func(table string) *linkSelection { return v.engine.selectWhole(table, scan.SpaceID, scan.Order) }
	var ids []int64
	switch {
	case scan.Cold && !v.hasCold():
	case scan.Codes[0] != "":
		ids, err = v.holdersOf(ctx, scan.SpaceID, scan.Codes)
	case scan.Order == link.ByCreation:
		return narrowed, nil
	case scan.Index == link.Index{}:
		return whole, nil
	default:
		for _, q := range v.sources(narrowed, scan.Cold) {
			some, err := v.numbers(ctx, fmt.Sprintf("SELECT %s%s ORDER BY %s, %[1]s LIMIT ?", q.id, q, q.order), append(q.args, maxSorted+1)...)
			if ids = append(ids, some...); err != nil || len(ids) > maxSorted {
				return whole, err
			}
		}
	}
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	return func(table string) *linkSelection { return selectAmong(table, ids, scan.Order) }, nil
}

func (v *linkView) holdersOf(ctx context.Context, spaceID int64, codes [2]string) ([]int64, error) {
	first, second := codes[0], cmp.Or(codes[1], codes[0])
	query := "SELECT link_id FROM link_marks WHERE space_id = ? AND mark IN (?, ?)"
	args := []any{spaceID, int64(link.AliasMark(first)), int64(link.AliasMark(second))}
	for _, table := range v.tables {
		query += " UNION ALL SELECT id FROM " + table + v.engine.usingIndex(table+"_by_code") + " WHERE space_id = ? AND code IN (?, ?)"
		args = append(args, spaceID, first, second)
	}
	return v.numbers(ctx, query, args...)
}

func (s *Store) ScanLinks(ctx context.Context, scan link.Scan) (found []link.Found, err error) {
	err = s.viewLinks(ctx, scan.SpaceID, func(ctx context.Context, v *linkView) error {
		from, err := v.selectFor(ctx, &scan)
		if from == nil || err != nil {
			return err
		}
		if v.hasCold() {
			found, err = v.scanWithCold(ctx, scan, from)
			return err
		}
		q := from(hotLinks)
		if !scan.Deleted {
			q.where("l.deleted_at = 0")
		}
		return v.eachAfter(ctx, q, "l."+strings.Join(linkRows.columns, ", l."), &scan, func(rows *sql.Rows) error {
			var at link.Position
			l, err := linkRows.scan(rows, sortKeyOf(&at, scan.Order))
			at.ID = l.ID
			found = append(found, link.Found{Link: *l, Position: at})
			return err
		})
	})
	return found, err
}

// eachAfter visits the scan's next rows, which have the columns and then that of the order.
func (v *linkView) eachAfter(ctx context.Context, q *linkSelection, columns string, scan *link.Scan, visit func(*sql.Rows) error) error {
	beyond, left := ">", scan.Limit
	if scan.Descending {
		beyond = "<"
	}
	read := func(condition, order string, args ...any) error {
		query := fmt.Sprintf("SELECT %s, %s%s%s ORDER BY %s LIMIT ?", columns, q.order, q, condition, order)
		return v.each(ctx, query, append(slices.Concat(q.args, args), left), func(rows *sql.Rows) error {
			left--
			return visit(rows)
		})
	}
	direction := directionOf(scan.Descending)
	byID := q.id + " " + direction
	byBoth := q.order + " " + direction + ", " + byID
	if scan.After.ID == 0 {
		return read("", byBoth)
	}
	var after any = scan.After.Number
	if scan.Order == link.ByCode {
		after = scan.After.Text
	}
	// A million links may tie at no clicks, and only two statements let every engine seek into the midst of them.
	err := read(fmt.Sprintf(" AND %s = ? AND %s %s ?", q.order, q.id, beyond), byID, after, scan.After.ID)
	if err == nil && left > 0 {
		err = read(fmt.Sprintf(" AND %s %s ?", q.order, beyond), byBoth, after)
	}
	return err
}

// sortKeyOf is where the column of an order is scanned to.
func sortKeyOf(p *link.Position, order link.Order) any {
	if order == link.ByCode {
		return &p.Text
	}
	return &p.Number
}

func (s *Store) LinkIDs(ctx context.Context, spaceID int64, tag, externalID string) (ids []int64, err error) {
	if externalID == "" {
		return s.numbers(ctx, "SELECT link_id FROM link_tags WHERE space_id = ? AND tag = ?", spaceID, tag)
	}
	err = s.viewLinks(ctx, spaceID, func(ctx context.Context, v *linkView) error {
		for _, table := range v.tables {
			q := s.selectByAge(table, spaceID, link.Index{Tag: tag, ExternalID: externalID}, false)
			q.where("l.deleted_at = 0")
			some, err := v.numbers(ctx, "SELECT l.id"+q.String(), q.args...)
			if ids = append(ids, some...); err != nil {
				return err
			}
		}
		return nil
	})
	return ids, err
}
