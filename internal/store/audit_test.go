package store_test

import (
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/store/storetest"
)

func TestTheAuditLogOutlastsTheFeedUntilItsOwnRetention(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s := db.Open(t)
		check(t, s.Write(t.Context(), adding(sample(1))))
		between := time.Now().Add(time.Microsecond)
		check(t, s.Write(t.Context(), adding(sample(2))))
		check(t, s.Trim(t.Context(), time.Now().Add(25*time.Hour)))
		for _, step := range []struct {
			before time.Time
			rows   int64
		}{{between.Add(-time.Hour), 2}, {between, 1}, {between.Add(time.Hour), 0}} {
			check(t, s.TrimAudit(t.Context(), step.before))
			if got := must(s.Numbers("SELECT COUNT(*) FROM audit_log"))[0]; got != step.rows {
				t.Errorf("%d rows are left, want %d", got, step.rows)
			}
		}
	})
}
