package store

import (
	"context"
	"database/sql"

	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/space"
)

var erasureRows = newTable("erasures", "kind id", "passes due_at",
	func(o *erasure.Order) two[string, int64] { return keyOfErasure(o.Subject) },
	func(o *erasure.Order, f []any) []any {
		return append(f, (*string)(&o.Kind), &o.ID, &o.Passes, (*micros)(&o.DueAt))
	})

func keyOfErasure(of erasure.Subject) two[string, int64] { return key2(string(of.Kind), of.ID) }

func (s *Store) WriteErasures(ctx context.Context, prepare func(erasure.Prefetch), apply func(erasure.Tx) error) error {
	return s.write(ctx, func(tx *Tx) { prepare(tx) }, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) RemoveAccount(id int64)     { accountRows.in(tx).remove(key1(id)) }
func (tx *Tx) PutErasure(o erasure.Order) { erasureRows.in(tx).put(o) }

func (tx *Tx) Erasure(of erasure.Subject) (erasure.Order, bool) {
	return erasureRows.in(tx).get(keyOfErasure(of))
}

func (s *Store) PendingErasures(ctx context.Context, limit int) ([]erasure.Order, error) {
	return selectRows(ctx, s.engine, erasureRows, "WHERE due_at > 0 ORDER BY due_at LIMIT ?", limit)
}

func (s *Store) DeletedSpaces(ctx context.Context, after int64, limit int) ([]int64, error) {
	return s.numbers(ctx, "SELECT id FROM erasures WHERE kind = ? AND id > ? ORDER BY id LIMIT ?", string(erasure.OfSpace), after, limit)
}

func (s *Store) SpaceRecord(ctx context.Context, id int64) (space.Space, error) {
	stored, _, err := readRow(ctx, s.engine, spaceRows, key1(id))
	return stored, err
}

func (s *Store) SpaceContents(ctx context.Context, of *space.Space) (c erasure.Contents, err error) {
	err = s.viewLinksSlowly(ctx, of.ID, func(v *linkView) error {
		for _, table := range v.tables {
			query := `SELECT COUNT(CASE WHEN l.deleted_at = 0 THEN 1 END), COALESCE(SUM(c.clicks), 0), (SELECT COUNT(*) FROM members ` +
				notOwners + `) FROM ` + table + ` l LEFT JOIN link_counts c ON c.link_id = l.id WHERE l.space_id = ?`
			var links, clicks int64
			err := v.each(ctx, query, []any{of.ID, of.ID}, func(rows *sql.Rows) error { return rows.Scan(&links, &clicks, &c.Members) })
			if err != nil {
				return err
			}
			c.Links, c.Clicks = c.Links+links, c.Clicks+clicks
		}
		return nil
	})
	if err != nil {
		return c, err
	}
	c.Members += int64(len(of.Owners))
	c.Domains, err = s.CountDomains(ctx, quota.Space(of.ID))
	return c, err
}

func (s *Store) AccountContents(ctx context.Context, id int64) (keys, identities int64, err error) {
	err = s.read(ctx, `SELECT (SELECT COUNT(*) FROM api_keys WHERE account_id = ? AND revoked_at = 0),
		(SELECT COUNT(*) FROM identities WHERE account_id = ?)`,
		[]any{id, id}, func(rows *sql.Rows) error { return rows.Scan(&keys, &identities) })
	return keys, identities, err
}
