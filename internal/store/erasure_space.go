package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/jaunt/jaunt/internal/audit"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/stamp"
)

// inBatches walks the rows that meet a condition, in the order of two columns whose values place gives.
func inBatches[K rowKey[K], R any](ctx context.Context, s *Store, t *table[K, R], condition string, arg int64,
	first, second string, place func(*R) (int64, int64), visit func([]R) error,
) error {
	rest := "WHERE " + condition + " AND " + first + " >= ? AND (" + first + " > ? OR " + second + " > ?) ORDER BY " +
		first + ", " + second + " LIMIT ?"
	for a, b := int64(-1), int64(-1); ; {
		rows, err := selectRows(ctx, s.engine, t, rest, arg, a, a, b, erasure.Batch)
		if err != nil || len(rows) == 0 {
			return err
		}
		a, b = place(&rows[len(rows)-1])
		if err := visit(rows); err != nil {
			return err
		}
	}
}

func (s *Store) EraseLinks(ctx context.Context, spaceID int64, freed func(quota.CountTx, quota.Link)) error {
	for scan := (link.Scan{SpaceID: spaceID, Deleted: true, Order: link.ByCreation, Limit: erasure.Batch}); ; {
		found, err := s.ScanLinks(ctx, scan)
		if err != nil || len(found) == 0 {
			return err
		}
		ids := make([]int64, len(found))
		for i := range found {
			ids[i], scan.After = found[i].Link.ID, found[i].Position
		}
		if err := s.eraseRevisions(ctx, ids); err != nil {
			return err
		}
		err = s.write(ctx, func(tx *Tx) {
			for i := range found {
				tx.WantLink(ids[i])
				tx.WantReusable(found[i].Link.Digest())
			}
		}, func(tx *Tx) error {
			for _, id := range ids {
				eraseLink(tx, id, freed)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}

func eraseLink(tx *Tx, id int64, freed func(quota.CountTx, quota.Link)) {
	removeBesideLink(tx, id)
	l, _ := tx.Link(id)
	if l.IsErased() {
		return
	}
	if holder, _ := tx.Reusable(l.Digest()); holder == id {
		reuseRows.in(tx).remove(key1(l.Digest()))
	}
	if l.DeletedAt.IsZero() {
		freed(tx, quota.Link{SpaceID: l.SpaceID, Creator: l.Creator})
	}
	tx.ReplaceLink(erasure.Tombstone(&l, stamp.Now()))
}

func (s *Store) eraseRevisions(ctx context.Context, linkIDs []int64) error {
	var keys []two[int64, int64]
	err := byKeys([]string{"link_id"}, keysOf(linkIDs), func(condition string, args []any) error {
		return s.read(ctx, "SELECT link_id, revision FROM link_revisions"+condition, args, func(rows *sql.Rows) error {
			var linkID, number int64
			err := rows.Scan(&linkID, &number)
			keys = append(keys, key2(linkID, number))
			return err
		})
	})
	for some := range slices.Chunk(keys, trimBatch) {
		if err != nil {
			break
		}
		err = s.write(ctx, nil, func(tx *Tx) error {
			for _, key := range some {
				revisionRows.in(tx).remove(key)
			}
			return nil
		})
	}
	return err
}

// clearMisses must come while the space's domains are still its own.
func clearMisses(ctx context.Context, s *Store, spaceID int64) error {
	for after := (domain.Place{}); ; {
		claims, err := s.DomainClaims(ctx, spaceID, after, 1)
		if err != nil || len(claims) == 0 {
			return err
		}
		after = claims[0].Place
		err = s.write(ctx, nil, func(tx *Tx) error {
			if r, found := tx.Domain(after.Host); found && tx.DomainProfile(r.ID).SpaceID == spaceID {
				tx.ClearMisses(r.ID, stamp.Now())
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}

// redactAuditLog keeps who did what and when, which is all IDs.
func redactAuditLog(ctx context.Context, s *Store, spaceID int64) error {
	place := func(r *audit.Row) (int64, int64) { return r.Clock, r.Lane }
	return inBatches(ctx, s, auditRows, "shelf = ?", spaceID, "clock", "lane", place, func(rows []audit.Row) error {
		rows = slices.DeleteFunc(rows, func(r audit.Row) bool {
			named := false
			for i := range r.Runs {
				named, r.Runs[i].Name = named || r.Runs[i].Name != "", ""
			}
			return !named
		})
		if len(rows) == 0 {
			return nil
		}
		return s.write(ctx, nil, func(tx *Tx) error {
			replaceExisting(tx, auditRows, rows)
			return nil
		})
	})
}

// replaceExisting leaves out the rows that have been trimmed since they were read.
func replaceExisting[K rowKey[K], R any](tx *Tx, t *table[K, R], rows []R) {
	for i := range rows {
		t.in(tx).want(t.key(&rows[i]))
	}
	for i := range rows {
		if _, found := t.in(tx).get(t.key(&rows[i])); found {
			t.in(tx).put(rows[i])
		}
	}
}
