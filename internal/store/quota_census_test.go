package store_test

import (
	"maps"
	"testing"

	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/store/storetest"
)

func TestTheCensusOfQuotasHasEachCountOnce(t *testing.T) {
	storetest.Run(t, func(t *testing.T, d *storetest.Database) {
		db, want, got := d.Open(t), map[quota.Counter]int64{}, map[quota.Counter]int64{}
		// With three rows each, a holder lies across the end of the first page.
		for id := range int64(700) {
			for _, m := range []quota.Measure{quota.Links, quota.LinksPerDay, quota.CallsPerDay} {
				want[quota.Counter{Holder: quota.Space(id + 1), Measure: m}] = id + 1
			}
		}
		err := db.WriteQuotas(t.Context(), func(tx quota.Tx) error {
			for counter, used := range want {
				tx.PutQuotaCount(quota.Count{Counter: counter, Used: used})
			}
			return nil
		})
		if err == nil {
			err = db.QuotaCensus(t.Context(), func(c quota.Count) { got[c.Counter] += c.Used })
		}
		if err != nil || !maps.Equal(got, want) {
			t.Errorf("the census has %d counts that differ from the %d stored: %v", len(got), len(want), err)
		}
	})
}
