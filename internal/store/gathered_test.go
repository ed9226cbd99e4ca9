package store_test

import (
	"slices"
	"testing"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/store/storetest"
)

func clicksOf(linkID int64, from, to uint64) *click.Batch {
	b := &click.Batch{Journal: "j", To: to}
	for offset := from; offset < to; offset++ {
		b.Rows = append(b.Rows, click.Row{Offset: offset, LinkID: linkID, At: epoch.UnixMicro()})
	}
	return b
}

func TestGatheredClicksCountOnceAndRankALinkThatComesLater(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s, ctx := db.Open(t), t.Context()
		check(t, s.AddGathered(ctx, []*click.Batch{clicksOf(2, 0, 4)}, nil))
		check(t, s.AddGathered(ctx, []*click.Batch{clicksOf(2, 2, 6), clicksOf(2, 1, 3), clicksOf(2, 5, 7)}, nil))
		check(t, s.RankEarlyCounts(ctx))
		check(t, s.Write(ctx, adding(sample(1), sample(2), sample(3))))
		check(t, s.AddGathered(ctx, []*click.Batch{clicksOf(3, 7, 8)}, nil))
		check(t, s.RankEarlyCounts(ctx))
		if order := scannedIDs(t, s, link.Scan{Order: link.ByClicks, Descending: true}); !slices.Equal(order, []int64{2, 3, 1}) {
			t.Errorf("the order of clicks is %v", order)
		}

		positions, counts, err := s.Totals(ctx, 1)
		check(t, err)
		if positions["j"] != 8 || len(counts) != 1 || counts[0].LinkID != 2 || counts[0].Clicks != 7 || !counts[0].LastAt.Equal(epoch) {
			t.Errorf("the totals are %v at %v", counts, positions)
		}
		check(t, s.InheritTotals(ctx, positions, counts, nil))
		if got := must(s.Counts(ctx, []int64{2}))[2].Clicks; got != 7 {
			t.Errorf("totals that were counted already made 7 clicks %d", got)
		}
	})
}
