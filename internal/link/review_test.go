package link

import (
	"testing"

	"github.com/jaunt/jaunt/internal/access"
)

func TestAnonymousLinksAreHeldOnlyByTheirOwnSetting(t *testing.T) {
	// Jaunt may act for a visitor with an administrator's standing.
	visitor := access.Caller{Anonymous: true, Vouched: true}
	for hold, want := range map[Hold]bool{{}: false, {NewAccounts: true}: false, {Anonymous: true}: true} {
		s := Service{moderation: moderation{Hold: hold}}
		if got, err := s.scrutinyOf(t.Context(), visitor); err != nil || got != (scrutiny{held: want}) {
			t.Errorf("%+v gave %+v, %v", hold, got, err)
		}
	}
}
