package store

import (
	"context"
	"database/sql"
	"math"

	"github.com/jaunt/jaunt/internal/quota"
)

const censusPage = 2000

var domainCensus = map[quota.Kind]string{
	quota.OfSpace: "SELECT space_id, COUNT(*) FROM domain_claims GROUP BY space_id",
	quota.OfAccount: "SELECT m.account_id, COUNT(*) FROM domain_claims c JOIN members m ON m.space_id = c.space_id " +
		"WHERE m.role = 'owner' GROUP BY m.account_id",
}

// QuotaCensus is a quota.Census. It reads a few rows for each holder, and none for a link.
func (s *Store) QuotaCensus(ctx context.Context, visit func(quota.Count)) error {
	for from := int64(0); from < math.MaxInt64; {
		page, err := selectRows(ctx, s.engine, quotaCountRows, "WHERE holder_id >= ? ORDER BY holder_id LIMIT ?", from, censusPage)
		if err != nil {
			return err
		}
		// The last holder of a full page may have more rows, so the next page starts with it.
		if from = math.MaxInt64; len(page) == censusPage {
			from = page[censusPage-1].ID
		}
		for _, count := range page {
			if count.ID < from {
				visit(count)
			}
		}
	}
	for kind, query := range domainCensus {
		err := s.eachSlow(ctx, s.reads, query, nil, func(rows *sql.Rows) error {
			count := quota.Count{Counter: quota.Counter{Holder: quota.Holder{Kind: kind}, Measure: quota.Domains}}
			err := rows.Scan(&count.ID, &count.Used)
			if err == nil {
				visit(count)
			}
			return err
		})
		if err != nil {
			return s.explain(err)
		}
	}
	return nil
}
