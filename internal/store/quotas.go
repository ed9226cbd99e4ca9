package store

import (
	"context"
	"database/sql"

	"github.com/jaunt/jaunt/internal/quota"
)

// countingID is the key of the only row of quota_counting.
const countingID = 1

type countingRow struct {
	id int64
	quota.Counting
}

var quotaCountingRows = newTable("quota_counting", "id", "begun recounts",
	func(r *countingRow) one[int64] { return key1(r.id) },
	func(r *countingRow, f []any) []any { return append(f, &r.id, &r.Begun, &r.Recounts) })

var quotaOverrideRows = newTable("quota_overrides", "holder_id holder_kind", "version limits",
	func(o *quota.Override) two[int64, string] { return keyOfHolder(o.Holder) },
	func(o *quota.Override, f []any) []any {
		return append(f, &o.ID, (*string)(&o.Kind), &o.Version, asJSON(&o.Limits))
	})

var quotaCountRows = newTable("quota_counts", "holder_id holder_kind measure", "day_number used",
	func(c *quota.Count) three[int64, string, string] { return keyOfCounter(c.Counter) },
	func(c *quota.Count, f []any) []any {
		return append(f, &c.ID, (*string)(&c.Kind), (*string)(&c.Measure), (*int64)(&c.Day), &c.Used)
	})

func keyOfHolder(h quota.Holder) two[int64, string] { return key2(h.ID, string(h.Kind)) }

func keyOfCounter(c quota.Counter) three[int64, string, string] {
	return key3(c.ID, string(c.Kind), string(c.Measure))
}

func (s *Store) WriteQuotas(ctx context.Context, apply func(quota.Tx) error) error {
	return s.write(ctx, nil, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) WantQuotaCount(of quota.Counter)   { quotaCountRows.in(tx).want(keyOfCounter(of)) }
func (tx *Tx) PutQuotaCount(c quota.Count)       { quotaCountRows.in(tx).put(c) }
func (tx *Tx) PutQuotaOverride(o quota.Override) { quotaOverrideRows.in(tx).put(o) }
func (tx *Tx) PutQuotaCounting(c quota.Counting) {
	quotaCountingRows.in(tx).put(countingRow{countingID, c})
}

func (tx *Tx) QuotaCount(of quota.Counter) quota.Count {
	count, _ := quotaCountRows.in(tx).get(keyOfCounter(of))
	count.Counter = of
	return count
}

func (tx *Tx) QuotaOverride(h quota.Holder) quota.Override {
	override, _ := quotaOverrideRows.in(tx).get(keyOfHolder(h))
	return override
}

func (tx *Tx) QuotaCounting() quota.Counting {
	row, _ := quotaCountingRows.in(tx).get(key1[int64](countingID))
	return row.Counting
}

func (s *Store) QuotaCounting(ctx context.Context) (quota.Counting, error) {
	row, _, err := readRow(ctx, s.engine, quotaCountingRows, key1[int64](countingID))
	return row.Counting, err
}

func (s *Store) QuotaCount(ctx context.Context, of quota.Counter) (quota.Count, error) {
	count, _, err := readRow(ctx, s.engine, quotaCountRows, keyOfCounter(of))
	count.Counter = of
	return count, err
}

func (s *Store) QuotaOverrides(ctx context.Context, visit func(quota.Override)) error {
	return s.explain(s.eachSlow(ctx, s.reads, quotaOverrideRows.selectAll(), nil, func(rows *sql.Rows) error {
		override, err := quotaOverrideRows.scan(rows)
		if err == nil {
			visit(*override)
		}
		return err
	}))
}
