package store_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/jaunt/jaunt/internal/review"
	"github.com/jaunt/jaunt/internal/store/storetest"
)

func TestErasingReview(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s := db.Open(t)
		check(t, s.WriteReview(t.Context(), func(tx review.Tx) error {
			for _, at := range []review.Scope{{LinkID: 1, SpaceID: 1, AccountID: 1}, {LinkID: 2, SpaceID: 2, AccountID: 2}, {LinkID: 3, SpaceID: 3, AccountID: 3}} {
				tx.PutReviewItem(review.Item{
					LinkID: at.LinkID, SpaceID: at.SpaceID, Creator: at.AccountID, Details: review.ItemDetails{Reports: []review.Report{{Note: "note"}}},
				})
				tx.PutVerdict(review.Verdict{ID: tx.NextVerdictID(), Kind: review.Warn, Scope: at, Note: "note"})
				tx.PutVerdict(review.Verdict{ID: tx.NextVerdictID(), Kind: review.BanAccount, Scope: review.Scope{AccountID: at.AccountID}, Note: "note"})
			}
			return nil
		}))
		check(t, s.EraseSpaceReview(t.Context(), 1))
		check(t, s.EraseAccountReview(t.Context(), 2))

		left := ""
		for _, item := range must(s.ReviewItems(t.Context(), review.Scope{}, false, review.Position{}, 10)) {
			left += fmt.Sprintf("item %d %q, ", item.LinkID, item.Details.Reports[0].Note)
		}
		for _, v := range must(s.Verdicts(t.Context(), review.Scope{}, math.MaxInt64, 10)) {
			left += fmt.Sprintf("%s %d %q, ", v.Kind, v.AccountID, v.Note)
		}
		if want := `item 2 "", item 3 "note", ban_account 3 "note", warn 3 "note", ban_account 2 "", warn 2 "", ban_account 1 "note", `; left != want {
			t.Errorf("got  %s\nwant %s", left, want)
		}
	})
}
