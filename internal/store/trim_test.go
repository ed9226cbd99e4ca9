package store_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/signin"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
)

func TestTrimTakesOnlyExpiredSessionsAndOneTimeLinks(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s := db.Open(t)
		check(t, s.Write(t.Context(), func(tx *store.Tx) error {
			for id, expiry := range map[int64]time.Time{1: epoch.Add(-time.Second), 2: epoch.Add(time.Second)} {
				tx.PutSession(signin.Session{Hash: fmt.Sprint(id), AccountID: id, ExpiresAt: expiry})
				tx.PutTicket(signin.Ticket{Hash: fmt.Sprint(id), AccountID: id, ExpiresAt: expiry})
			}
			return nil
		}))
		check(t, s.Trim(t.Context(), epoch))
		if left := must(s.Numbers("SELECT account_id FROM sessions UNION ALL SELECT account_id FROM one_time_links")); fmt.Sprint(left) != "[2 2]" {
			t.Errorf("left those of the accounts %v", left)
		}
	})
}
