package store

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/page"
)

// selectByCriteria starts from the index of a tag, if all the links must have that one.
func (s *Store) selectByCriteria(table string, spaceID int64, c *link.Criteria) *linkSelection {
	var q *linkSelection
	switch tags := c.Tags; {
	case len(tags.Names) == 1 || len(tags.Names) > 1 && tags.All:
		q = s.selectByAge(table, spaceID, link.Index{Tag: tags.Names[0]}, false)
	case c.Order == link.ByCode || c.Order == link.ByClicks:
		q = s.selectWhole(table, spaceID, c.Order)
	default:
		q = s.selectByAge(table, spaceID, link.Index{}, false)
	}
	q.where("l.deleted_at = 0")
	if len(c.Tags.Names) > 1 {
		term, args := hasTags(c.Tags)
		q.where(term, args...)
	}
	if len(c.WithoutTags.Names) > 0 {
		term, args := hasTags(c.WithoutTags)
		q.where("NOT ("+term+")", args...)
	}
	if c.DomainID != 0 {
		q.where("l.domain_id = ?", c.DomainID)
	}
	if !c.From.IsZero() {
		q.where("l.created_at >= ?", c.From.UnixMicro())
	}
	if !c.To.IsZero() {
		q.where("l.created_at < ?", c.To.UnixMicro())
	}
	if c.WithoutUsedUp {
		q.where(fmt.Sprintf("(l.flags & %d) = 0", link.UsedUp))
	}
	if c.WithoutPast {
		q.where("(l.expires_at = 0 OR l.expires_at > ?)", toMicros(time.Now()))
	}
	return q
}

func hasTags(set link.TagSet) (term string, args []any) {
	for _, tag := range set.Names {
		args = append(args, tag)
	}
	needed := 1
	if set.All {
		needed = len(args)
	}
	return fmt.Sprintf("(SELECT COUNT(*) FROM link_tags g WHERE g.space_id = l.space_id AND g.tag IN (%s)"+
		" AND g.created_at = l.created_at AND g.link_id = l.id) >= %d", repeated("?", ", ", len(args)), needed), args
}

// sortBy gives the selection the order of the criteria.
func (q *linkSelection) sortBy(c *link.Criteria) *linkSelection {
	const counts = " LEFT JOIN link_counts c ON c.link_id = l.id"
	switch {
	case c.Order == link.ByCode:
		q.order = "l.code"
	case c.Order == link.ByURL:
		q.order = "l.url"
	case c.Order == link.ByTitle:
		q.order = "l.title"
	case c.Order == link.ByVisits:
		q.from, q.order = q.from+counts, "COALESCE(c.clicks + c.bots, 0)"
	case c.Order == link.ByClicks && q.order != "r.clicks":
		q.from, q.order = q.from+counts, "COALESCE(c.clicks, 0)"
	}
	return q
}

// eachByCriteria is eachInOrder for the links that fit.
func (s *Store) eachByCriteria(ctx context.Context, spaceID int64, c *link.Criteria, columns string, span page.Span, visit func(*sql.Rows) error) error {
	return s.viewLinksSlowly(ctx, spaceID, func(v *linkView) error {
		from := func(table string) *linkSelection { return s.selectByCriteria(table, spaceID, c).sortBy(c) }
		return v.eachInOrder(ctx, columns, from, c.Descending, span, visit)
	})
}

func (s *Store) SelectLinks(ctx context.Context, spaceID int64, c *link.Criteria, span page.Span) (ids []int64, err error) {
	var sortKey string
	err = s.eachByCriteria(ctx, spaceID, c, "", span, func(rows *sql.Rows) error {
		ids = append(ids, 0)
		return rows.Scan(&sortKey, &ids[len(ids)-1])
	})
	return ids, err
}

func (s *Store) CountSelectedLinks(ctx context.Context, spaceID int64, c link.Criteria) (total int64, err error) {
	c.Order = link.ByCreation
	err = s.viewLinksSlowly(ctx, spaceID, func(v *linkView) error {
		for _, table := range v.tables {
			q := s.selectByCriteria(table, spaceID, &c)
			count, err := v.numbers(ctx, "SELECT COUNT(*)"+q.String(), q.args...)
			if err != nil {
				return err
			}
			total += count[0]
		}
		return nil
	})
	return total, err
}

func (s *Store) EachSelectedLink(ctx context.Context, spaceID int64, c *link.Criteria, visit func(*link.Link)) error {
	columns := "l." + strings.Join(linkRows.columns, ", l.") + ", "
	var sortKey string
	var sortID int64
	return s.eachByCriteria(ctx, spaceID, c, columns, page.Span{Limit: math.MaxInt64}, func(rows *sql.Rows) error {
		l, err := linkRows.scan(rows, &sortKey, &sortID)
		if err == nil {
			visit(l)
		}
		return err
	})
}

func (s *Store) EachTagCount(ctx context.Context, spaceID int64, order link.TagOrder, descending bool, visit func(link.TagCount)) error {
	const clicks, bots = "COALESCE(SUM(c.clicks), 0)", "COALESCE(SUM(c.bots), 0)"
	keys := "t.tag " + directionOf(descending)
	sums := map[link.TagOrder]string{link.TagsByLinks: "COUNT(*)", link.TagsByClicks: clicks, link.TagsByVisits: clicks + " + " + bots}
	if sum, found := sums[order]; found {
		keys = sum + " " + directionOf(descending) + ", t.tag"
	}
	query := "SELECT t.tag, COUNT(*), " + clicks + ", " + bots +
		" FROM link_tags t LEFT JOIN link_counts c ON c.link_id = t.link_id WHERE t.space_id = ? GROUP BY t.tag ORDER BY " + keys
	return s.explain(s.eachSlow(ctx, s.reads, query, []any{spaceID}, func(rows *sql.Rows) error {
		var t link.TagCount
		err := rows.Scan(&t.Tag, &t.Links, &t.Clicks, &t.Bots)
		if err == nil {
			visit(t)
		}
		return err
	}))
}
