package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/jaunt/jaunt/internal/link"
)

// scanWithCold finds the next positions first, and then their links. A join of a list with one of the tables would
// pass over all the links of the other for every batch.
func (v *linkView) scanWithCold(ctx context.Context, scan link.Scan, from selector) (found []link.Found, err error) {
	// Deleted links have positions too, so the batches grow while they bring too little.
	wanted := scan.Limit
	for ; len(found) < wanted; scan.Limit = max(scan.Limit, min(4*scan.Limit, 1024)) {
		next, err := v.positions(ctx, &scan, from)
		if err != nil {
			return nil, err
		}
		ids := make([]int64, len(next))
		for i := range next {
			ids[i] = next[i].ID
		}
		byID := make(map[int64]link.Found, len(ids))
		_, err = linkRows.fetchEither(ctx, v.engine, v.snapshot, keysOf(ids), "", func(l *link.Link, cold bool) {
			byID[l.ID] = link.Found{Link: *l, Cold: cold}
		})
		if err != nil {
			return nil, err
		}
		for _, scan.After = range next {
			if f, has := byID[scan.After.ID]; has && (scan.Deleted || f.Link.DeletedAt.IsZero()) {
				f.Position = scan.After
				found = append(found, f)
			}
		}
		if len(next) < scan.Limit {
			break
		}
	}
	return found[:min(len(found), wanted)], nil
}

// positions may include those of deleted links.
func (v *linkView) positions(ctx context.Context, scan *link.Scan, from selector) (next []link.Position, err error) {
	for _, q := range v.sources(from, scan.Cold) {
		err := v.eachAfter(ctx, q, q.id, scan, func(rows *sql.Rows) error {
			var p link.Position
			err := rows.Scan(&p.ID, sortKeyOf(&p, scan.Order))
			next = append(next, p)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(next, func(a, b link.Position) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Text, b.Text), cmp.Compare(a.ID, b.ID))
	})
	if scan.Descending {
		slices.Reverse(next)
	}
	return next[:min(len(next), scan.Limit)], nil
}

// sources are selections that together have the position of each link once. Only their order and ID may be read.
func (v *linkView) sources(from selector, onlyCold bool) []*linkSelection {
	hot := from(hotLinks)
	switch {
	case !v.hasCold():
		return []*linkSelection{hot}
	case hot.list != "":
		hot.from = hot.list
		return []*linkSelection{hot}
	case onlyCold:
		return []*linkSelection{from(coldLinks)}
	}
	return []*linkSelection{hot, from(coldLinks)}
}
