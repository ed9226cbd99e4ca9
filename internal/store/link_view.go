package store

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"strings"

	"github.com/jaunt/jaunt/internal/page"
)

const (
	hotLinks  = "links"
	coldLinks = "cold_links"
)

// linkTables hold whole links. A read by ID finds a link in either.
var linkTables = []string{hotLinks, coldLinks}

// linkView reads a space's links as of one moment, so that one which moves meanwhile is seen exactly once.
type linkView struct {
	engine   *engine
	snapshot querier
	// tables leaves out coldLinks if the space has none.
	tables []string
}

// viewLinks is for quick queries.
func (e *engine) viewLinks(ctx context.Context, spaceID int64, read func(context.Context, *linkView) error) error {
	ctx, cancel := e.brief(ctx)
	defer cancel()
	return e.viewLinksSlowly(ctx, spaceID, func(v *linkView) error { return read(ctx, v) })
}

func (e *engine) viewLinksSlowly(ctx context.Context, spaceID int64, read func(*linkView) error) error {
	return e.explain(e.inSnapshot(ctx, func(snapshot querier) error {
		v := &linkView{engine: e, snapshot: snapshot, tables: []string{hotLinks}}
		const query = "SELECT id FROM cold_links%s WHERE space_id = ? ORDER BY created_at, id LIMIT 1"
		some, err := v.numbers(ctx, fmt.Sprintf(query, e.usingIndex("cold_links_by_age")), spaceID)
		if err != nil {
			return err
		}
		if len(some) > 0 {
			v.tables = append(v.tables, coldLinks)
		}
		return read(v)
	}))
}

func (v *linkView) hasCold() bool { return len(v.tables) > 1 }

func (v *linkView) each(ctx context.Context, query string, args []any, visit func(*sql.Rows) error) error {
	return v.engine.eachSlow(ctx, v.snapshot, query, args, visit)
}

func (v *linkView) numbers(ctx context.Context, query string, args ...any) (found []int64, err error) {
	err = v.each(ctx, query, args, func(rows *sql.Rows) error {
		found = append(found, 0)
		return rows.Scan(&found[len(found)-1])
	})
	return found, err
}

// eachInOrder visits a span of what is selected from all the tables. A row has the given columns, each with a
// comma after it, and then those of the order and the ID.
func (v *linkView) eachInOrder(ctx context.Context, columns string, from selector,
	descending bool, span page.Span, visit func(*sql.Rows) error,
) error {
	direction := directionOf(descending)
	var parts []string
	var args []any
	for _, table := range v.tables {
		q := from(table)
		part := fmt.Sprintf("SELECT %s%s AS sort_key, %s AS sort_id%s ORDER BY %[2]s %[5]s, %[3]s %[5]s LIMIT ?", columns, q.order, q.id, q, direction)
		if !v.hasCold() {
			return v.each(ctx, part+" OFFSET ?", append(q.args, span.Limit, span.Offset), visit)
		}
		parts = append(parts, "SELECT * FROM ("+part+") of_"+table)
		args = append(append(args, q.args...), span.Offset+min(span.Limit, math.MaxInt64-span.Offset))
	}
	query := fmt.Sprintf("%s ORDER BY sort_key %s, sort_id %[2]s LIMIT ? OFFSET ?", strings.Join(parts, " UNION ALL "), direction)
	return v.each(ctx, query, append(args, span.Limit, span.Offset), visit)
}

func directionOf(descending bool) string {
	if descending {
		return "DESC"
	}
	return "ASC"
}
