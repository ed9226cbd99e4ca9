package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/jaunt/jaunt/internal/audit"
	"github.com/jaunt/jaunt/internal/optional"
)

var auditRows = newTable("audit_log", "shelf clock lane", "runs",
	func(r *audit.Row) three[int64, int64, int64] { return key3(r.Shelf, r.Clock, r.Lane) },
	func(r *audit.Row, f []any) []any { return append(f, &r.Shelf, &r.Clock, &r.Lane, asJSON(&r.Runs)) })

// fillAuditLog is part of the commit, so that no crash can part a change from its entry.
func fillAuditLog(tx *Tx, rows []*changeRow) {
	var packed []*audit.Row
	for _, row := range rows {
		packed = append(packed, audit.Pack(row.changes)...)
	}
	if len(packed) > 0 {
		auditRows.insert(tx, packed, "")
	}
}

func (s *Store) AuditRows(ctx context.Context, shelf optional.Value[int64], from int64, upTo audit.Position, limit int) ([]audit.Row, error) {
	const rest = "clock >= ? AND clock <= ? AND (clock < ? OR lane <= ?) ORDER BY clock DESC, lane DESC LIMIT ?"
	if !shelf.Given {
		return selectRows(ctx, s.engine, auditRows, "WHERE "+rest, from, upTo.Clock, upTo.Clock, upTo.Lane, limit)
	}
	return selectRows(ctx, s.engine, auditRows, "WHERE shelf = ? AND "+rest, shelf.Value, from, upTo.Clock, upTo.Clock, upTo.Lane, limit)
}

func (s *Store) TrimAudit(ctx context.Context, before time.Time) error {
	return trimRows(ctx, s, auditRows, "SELECT shelf, clock, lane FROM audit_log WHERE clock < ? ORDER BY clock LIMIT ?", toMicros(before),
		func(rows *sql.Rows) (three[int64, int64, int64], bool, error) {
			var r audit.Row
			err := rows.Scan(&r.Shelf, &r.Clock, &r.Lane)
			return auditRows.key(&r), true, err
		})
}
