package store

import (
	"context"
	"database/sql"
	"strings"

	"github.com/jaunt/jaunt/internal/conflict"
	"github.com/jaunt/jaunt/internal/region"
)

var conflictRows = newTable("region_conflicts", "id",
	"subject_id space_id account_id namespace_id domain_id region created_at dismissed_at contest wanted given",
	func(c *region.Conflict) one[int64] { return key1(c.ID) },
	func(c *region.Conflict, f []any) []any {
		return append(f, &c.ID, &c.Subject, &c.SpaceID, &c.AccountID, &c.NamespaceID, &c.DomainID, (*int64)(&c.Region),
			(*micros)(&c.CreatedAt), (*micros)(&c.DismissedAt), (*string)(&c.Contest), &c.Wanted, &c.Given)
	})

func (s *Store) WriteConflicts(ctx context.Context, apply func(conflict.Tx) error) error {
	return s.write(ctx, nil, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) Conflict(id int64) (region.Conflict, bool) { return conflictRows.in(tx).get(key1(id)) }
func (tx *Tx) PutConflict(c region.Conflict)             { conflictRows.in(tx).put(c) }

func (s *Store) Conflict(ctx context.Context, id int64) (region.Conflict, bool, error) {
	return readRow(ctx, s.engine, conflictRows, key1(id))
}

func (s *Store) ConflictsBefore(ctx context.Context, f conflict.Filter, before conflict.Position, limit int) ([]region.Conflict, error) {
	var q selection
	switch {
	case f.SpaceID != 0 && f.AccountID != 0:
		q.where("(space_id = ? OR account_id = ?)", f.SpaceID, f.AccountID)
	case f.SpaceID != 0:
		q.where("space_id = ?", f.SpaceID)
	case f.AccountID != 0:
		q.where("account_id = ?", f.AccountID)
	}
	if !f.WithDismissed {
		q.where("dismissed_at = 0")
	}
	if before != (conflict.Position{}) {
		q.where("created_at <= ? AND (created_at < ? OR id < ?)", before.CreatedAt, before.CreatedAt, before.ID)
	}
	rest := "ORDER BY created_at DESC, id DESC LIMIT ?"
	if len(q.terms) > 0 {
		rest = "WHERE " + strings.Join(q.terms, " AND ") + " " + rest
	}
	return selectRows(ctx, s.engine, conflictRows, rest, append(q.args, limit)...)
}

func (s *Store) OpenConflicts(ctx context.Context) (map[region.Contest]int64, error) {
	counts := map[region.Contest]int64{}
	return counts, s.read(ctx, "SELECT contest, COUNT(*) FROM region_conflicts WHERE dismissed_at = 0 GROUP BY contest", nil, func(rows *sql.Rows) error {
		var contest string
		var count int64
		err := rows.Scan(&contest, &count)
		counts[region.Contest(contest)] = count
		return err
	})
}

func (s *Store) NamespaceName(ctx context.Context, id int64) (string, error) {
	found, err := selectRows(ctx, s.engine, namespaceRows, "WHERE id = ?", id)
	if len(found) == 0 {
		return "", err
	}
	return found[0].Name, err
}
