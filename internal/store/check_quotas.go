package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/integrity"
	"github.com/jaunt/jaunt/internal/quota"
)

// CheckQuotas counts each holder's links. It leaves the counts of a day alone, since an import adds links of other days.
func (s *Store) CheckQuotas(ctx context.Context, r *integrity.Report) error {
	before, err := s.QuotaCounting(ctx)
	if err != nil || before.Recounts == 0 {
		return err
	}
	holders, err := s.numbers(ctx, "SELECT COUNT(*) FROM quota_counts WHERE measure = ?", string(quota.Links))
	if err != nil {
		return err
	}
	r.Examine(int(holders[0]))
	miscounts, err := s.steadyMiscounts(ctx)
	c := &checker{Store: s, ctx: ctx, report: r}
	for some := range slices.Chunk(miscounts, rowsCheckedAtOnce) {
		overtaken := false
		err = c.confirm(func(l *look) {
			// Raising the number of recounts keeps anyone else from making the same corrections.
			if overtaken = l.QuotaCounting() != before; !overtaken {
				correctCounts(l, some)
				l.PutQuotaCounting(quota.Counting{Begun: true, Recounts: before.Recounts + 1})
			}
		})
		if overtaken {
			return errors.New("the links were counted again meanwhile; check once more")
		} else if err != nil {
			return err
		} else if r.Repairs() {
			before.Recounts++
		}
	}
	return err
}

// steadyMiscounts returns those that several reads agree on. A count's error stays the same as links come and go, and
// shards are not read as of one moment.
func (s *Store) steadyMiscounts(ctx context.Context) (steady []quota.Count, err error) {
	const reads = 5
	seen := map[quota.Count]int{}
	for read := 1; read <= reads && (read == 1 || len(steady) > 0); read++ {
		if steady, err = s.Miscounts(ctx, quota.DayOf(time.Now())); err != nil {
			return nil, err
		}
		steady = slices.DeleteFunc(steady, func(m quota.Count) bool {
			seen[m]++
			return m.Measure != quota.Links || seen[m] < read
		})
	}
	return steady, nil
}

func correctCounts(l *look, miscounts []quota.Count) {
	for _, m := range miscounts {
		l.WantQuotaCount(m.Counter)
	}
	for _, m := range miscounts {
		count := l.QuotaCount(m.Counter)
		l.mended("quota_miscounted", fmt.Sprint(m.Kind, " ", m.ID), "its quota counts %d links, and it has %d", count.Used, count.Used+m.Used)
		count.Used += m.Used
		l.PutQuotaCount(count)
	}
}
