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
}

// selectByAge reads a scan's index, each of which has the links in the order of their creation.
func (s *Store) selectByAge(spaceID int64, by link.Index, paced bool) *linkSelection {
	q := &linkSelection{selection: selection{from: "links l"}, order: "l.created_at", id: "l.id"}
	through := func(table string) {
		q.from, q.order, q.id = table+" t JOIN links l ON l.id = t.link_id", "t.created_at", "t.link_id"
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
		q.from, q.order, q.id = "links t"+s.usingIndex("links_by_expiry")+" JOIN links l ON l.id = t.id", "t.created_at", "t.id"
		expired := "t.expires_at <= ?"
		if paced {
			// This index holds every link that will ever expire. A few that have not keep each batch short, so that the
			// caller can look at its clock in between.
			expired = "(" + expired + " OR t.id % 127 = 0)"
		}
		q.where("t.space_id = ? AND t.expires_at <> 0 AND "+expired, spaceID, toMicros(by.ExpiredAt))
	default:
		q.from += s.usingIndex("links_by_age")
		q.where("l.space_id = ?", spaceID)
	}
	return q
}

// selectAmong sorts a few links. Their IDs are written out, since engines limit the arguments of a statement.
func selectAmong(ids []int64, order link.Order) *linkSelection {
	q := &linkSelection{selection: selection{from: "links l"}, order: "l.created_at", id: "l.id"}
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
func (s *Store) selectWhole(spaceID int64, order link.Order) *linkSelection {
	if order == link.ByCode {
		q := &linkSelection{selection: selection{from: "links l" + s.usingIndex("links_by_code")}, order: "l.code", id: "l.id"}
		q.where("l.space_id = ?", spaceID)
		return q
	}
	from := "link_ranks r" + s.usingIndex("link_ranks_by_clicks") + " JOIN links l ON l.id = r.link_id"
	q := &linkSelection{selection: selection{from: from}, order: "r.clicks", id: "r.link_id"}
	q.where("r.space_id = ?", spaceID)
	return q
}

// selectFor returns nil if the scan can find nothing.
func (s *Store) selectFor(ctx context.Context, scan *link.Scan) (_ *linkSelection, err error) {
	var ids []int64
	switch narrowed := s.selectByAge(scan.SpaceID, scan.Index, scan.Order == link.ByCreation); {
	case scan.Codes[0] != "":
		ids, err = s.holdersOf(ctx, scan.SpaceID, scan.Codes)
	case scan.Order == link.ByCreation:
		return narrowed, nil
	case scan.Index == link.Index{}:
		return s.selectWhole(scan.SpaceID, scan.Order), nil
	default:
		ids, err = s.numbers(ctx, fmt.Sprintf("SELECT %s%s ORDER BY %s, %[1]s LIMIT ?", narrowed.id, narrowed, narrowed.order),
			append(narrowed.args, maxSorted+1)...)
		if len(ids) > maxSorted {
			return s.selectWhole(scan.SpaceID, scan.Order), err
		}
	}
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	return selectAmong(ids, scan.Order), nil
}

func (s *Store) holdersOf(ctx context.Context, spaceID int64, codes [2]string) ([]int64, error) {
	first, second := codes[0], cmp.Or(codes[1], codes[0])
	return s.numbers(ctx, "SELECT id FROM links"+s.usingIndex("links_by_code")+" WHERE space_id = ? AND code IN (?, ?)"+
		" UNION ALL SELECT link_id FROM link_marks WHERE space_id = ? AND mark IN (?, ?)",
		spaceID, first, second, spaceID, int64(link.AliasMark(first)), int64(link.AliasMark(second)))
}

func (s *Store) ScanLinks(ctx context.Context, scan link.Scan) (found []link.Found, err error) {
	q, err := s.selectFor(ctx, &scan)
	if q == nil || err != nil {
		return nil, err
	}
	if !scan.Deleted {
		q.where("l.deleted_at = 0")
	}
	beyond, direction := ">", "ASC"
	if scan.Descending {
		beyond, direction = "<", "DESC"
	}
	read := func(condition, order string, args ...any) error {
		query := fmt.Sprintf("SELECT l.%s, %s%s%s ORDER BY %s LIMIT ?", strings.Join(linkRows.columns, ", l."), q.order, q, condition, order)
		return s.read(ctx, query, append(slices.Concat(q.args, args), scan.Limit-len(found)), func(rows *sql.Rows) error {
			next, err := scanFound(rows, scan.Order)
			found = append(found, next)
			return err
		})
	}
	byID := q.id + " " + direction
	byBoth := q.order + " " + direction + ", " + byID
	if scan.After.ID == 0 {
		err = read("", byBoth)
		return found, err
	}
	var after any = scan.After.Number
	if scan.Order == link.ByCode {
		after = scan.After.Text
	}
	// A million links may tie at no clicks, and only two statements let every engine seek into the midst of them.
	err = read(fmt.Sprintf(" AND %s = ? AND %s %s ?", q.order, q.id, beyond), byID, after, scan.After.ID)
	if err == nil && len(found) < scan.Limit {
		err = read(fmt.Sprintf(" AND %s %s ?", q.order, beyond), byBoth, after)
	}
	return found, err
}

func scanFound(rows *sql.Rows, order link.Order) (found link.Found, err error) {
	var l *link.Link
	if order == link.ByCode {
		l, err = linkRows.scan(rows, &found.Position.Text)
	} else {
		l, err = linkRows.scan(rows, &found.Position.Number)
	}
	found.Link, found.Position.ID = *l, l.ID
	return found, err
}

func (s *Store) LinkIDs(ctx context.Context, spaceID int64, tag, externalID string) ([]int64, error) {
	if externalID == "" {
		return s.numbers(ctx, "SELECT link_id FROM link_tags WHERE space_id = ? AND tag = ?", spaceID, tag)
	}
	q := s.selectByAge(spaceID, link.Index{Tag: tag, ExternalID: externalID}, false)
	q.where("l.deleted_at = 0")
	return s.numbers(ctx, "SELECT l.id"+q.String(), q.args...)
}
