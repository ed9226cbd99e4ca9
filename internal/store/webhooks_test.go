package store_test

import (
	"slices"
	"testing"

	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
	"github.com/jaunt/jaunt/internal/webhook"
)

func TestSuccessesPushNoFailureOutOfTheLog(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s := db.Open(t)
		check(t, s.Write(t.Context(), func(tx *store.Tx) error {
			for i, state := range []webhook.State{webhook.Failed, webhook.Delivered, webhook.Delivered, webhook.Delivered} {
				tx.AddDelivery(webhook.Delivery{WebhookID: 1, Number: int64(i + 1), State: state})
			}
			return nil
		}))
		for state, want := range map[webhook.State][]int64{webhook.Delivered: {2}, webhook.Failed: nil} {
			if old := must(s.FinishedDeliveries(t.Context(), 1, state, 2, 10)); !slices.Equal(old, want) {
				t.Errorf("of the %s, %v are old; want %v", state, old, want)
			}
		}
	})
}
