package webhook

import (
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/change"
)

func TestAConflictLeavesWithItsSpace(t *testing.T) {
	for deleted, gone := range map[int64]bool{7: true, 8: false} {
		m, err := newMessage(change.ConflictCreated, time.Now(), changeData{Space: 7, Conflict: &conflictData{Wanted: "ada@example.com"}})
		if err != nil {
			t.Fatal(err)
		}
		held, err := m.Redact(func(spaceID int64) bool { return spaceID == deleted })
		if err != nil || held != gone || strings.Contains(m.Payload, "ada@") == gone {
			t.Errorf("with the space %d deleted: %v, %v, %s", deleted, held, err, m.Payload)
		}
	}
}
