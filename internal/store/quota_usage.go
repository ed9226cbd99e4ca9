package store

import (
	"context"
	"database/sql"

	"github.com/jaunt/jaunt/internal/quota"
)

// linkSums gives the links that are not deleted, and those made since a time.
const linkSums = "COUNT(CASE WHEN deleted_at = 0 THEN 1 END) AS total, COUNT(CASE WHEN created_at >= ? THEN 1 END) AS of_day"

var holderColumns = map[quota.Kind]string{quota.OfSpace: "space_id", quota.OfAccount: "creator"}

func (s *Store) CountLinks(ctx context.Context, h quota.Holder, today quota.Day) (total, ofToday int64, err error) {
	err = s.inSnapshot(ctx, func(snapshot querier) error {
		sums := func(table string) string {
			return "SELECT " + linkSums + " FROM " + table + " WHERE " + holderColumns[h.Kind] + " = ?"
		}
		dayStart := toMicros(today.Start())
		query := "SELECT SUM(total), SUM(of_day) FROM (" + sums(hotLinks) + " UNION ALL " + sums(coldLinks) + ") sums"
		return s.eachSlow(ctx, snapshot, query, []any{dayStart, h.ID, dayStart, h.ID}, func(rows *sql.Rows) error { return rows.Scan(&total, &ofToday) })
	})
	return total, ofToday, s.explain(err)
}

// Miscounts reads links and counts in one statement, which on every engine sees them as of one moment. Spider needs the
// snapshot too, to see a moving link once.
func (s *Store) Miscounts(ctx context.Context, today quota.Day) (miscounts []quota.Count, err error) {
	for kind, column := range holderColumns {
		query := `SELECT id, SUM(total), SUM(of_day) FROM (
			SELECT ` + column + ` AS id, ` + linkSums + ` FROM links GROUP BY ` + column + `
			UNION ALL
			SELECT ` + column + `, ` + linkSums + ` FROM cold_links GROUP BY ` + column + `
			UNION ALL
			SELECT holder_id, CASE WHEN measure = ? THEN -used ELSE 0 END, CASE WHEN measure = ? AND day_number = ? THEN -used ELSE 0 END
			FROM quota_counts WHERE holder_kind = ?
		) sums GROUP BY id`
		dayStart := toMicros(today.Start())
		args := []any{dayStart, dayStart, string(quota.Links), string(quota.LinksPerDay), int64(today), string(kind)}
		note := func(rows *sql.Rows) error {
			holder := quota.Holder{Kind: kind}
			var total, ofToday int64
			err := rows.Scan(&holder.ID, &total, &ofToday)
			if total != 0 {
				miscounts = append(miscounts, quota.Count{Counter: quota.Counter{Holder: holder, Measure: quota.Links}, Used: total})
			}
			if ofToday != 0 {
				miscounts = append(miscounts, quota.Count{Counter: quota.Counter{Holder: holder, Measure: quota.LinksPerDay}, Day: today, Used: ofToday})
			}
			return err
		}
		if err := s.inSnapshot(ctx, func(snapshot querier) error { return s.eachSlow(ctx, snapshot, query, args, note) }); err != nil {
			return nil, s.explain(err)
		}
	}
	return miscounts, nil
}

var domainCounts = map[quota.Kind]string{
	quota.OfSpace: "SELECT COUNT(*) FROM domain_claims WHERE space_id = ?",
	quota.OfAccount: "SELECT COUNT(*) FROM members m JOIN domain_claims c ON c.space_id = m.space_id " +
		"WHERE m.account_id = ? AND m.role = 'owner'",
}

func (s *Store) CountDomains(ctx context.Context, h quota.Holder) (count int64, err error) {
	err = s.read(ctx, domainCounts[h.Kind], []any{h.ID}, func(rows *sql.Rows) error { return rows.Scan(&count) })
	return count, err
}

func (tx *Tx) DomainsOf(h quota.Holder) int64 {
	count := tx.selectCount(domainCounts[h.Kind], h.ID)
	// The database has not yet seen the claims of this group.
	for _, s := range domainClaimRows.in(tx).slots {
		switch {
		case s.record == nil || s.stored:
		case h.Kind == quota.OfAccount:
			count += tx.selectCount("SELECT COUNT(*) FROM members WHERE account_id = ? AND space_id = ? AND role = 'owner'", h.ID, s.record.SpaceID)
		case s.record.SpaceID == h.ID:
			count++
		}
	}
	return count
}

func (tx *Tx) selectCount(query string, args ...any) (count int64) {
	if tx.err == nil {
		tx.err = tx.engine.each(context.Background(), tx.sql, query+tx.engine.awaitingCommits(), args, func(rows *sql.Rows) error { return rows.Scan(&count) })
	}
	return count
}
