package api_test

import (
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestTakingOverACodeCountsAsAnEdit(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		const elsewhere = `{"url": "https://example.org/switched", "code": %s}`
		ada := newAuthor(t, s, "ada")
		ada.Create(t, coded("held"))
		for _, code := range []string{"switched", "renamed", "same", "admin"} {
			judge(t, s, ada.Create(t, coded(code)), "allow")
		}
		s.Restart(func(s *config.Settings) { s.Hold.NewFor = time.Microsecond })
		ada.Create(t, coded("plain"))
		ada.Create(t, coded("reported"))
		sendReport(t, s, "reported", "spam", "").Has(t, 303)
		for _, code := range []string{"held", "switched", "renamed", "same", "admin", "plain", "reported"} {
			ada.Delete(t, code)
		}

		ada.Create(t, coded("held"))
		ada.Create(t, elsewhere, "switched")
		ada.Create(t, elsewhere, "other")
		ada.Edit(t, "other", `{"code": "renamed"}`)
		ada.Create(t, coded("same"))
		s.Create(t, `{"url": "https://example.org/", "code": "admin", "space": "ada"}`)
		ada.Create(t, elsewhere, "plain")
		ada.Create(t, coded("reported"))
		for code, status := range map[string]int{"held": 403, "switched": 403, "renamed": 403, "same": 302, "admin": 302, "plain": 302, "reported": 302} {
			s.Visit(t, "/"+code).Has(t, status)
		}
		equal(t, "the queue", queued(t, s, "cause=edited"), "held:edited switched:edited renamed:edited reported:edited")
		equal(t, "after an edit of the same", ada.Edit(t, "same", `{"url": "https://example.org/"}`).Status, "held")
	}, holdingNewAccounts)
}

func TestThePathsBelowABannedLinkStayBanned(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		ada := newAuthor(t, s, "ada")
		ban := judge(t, s, ada.Create(t, `{"url": %s, "code": "bank", "forward_path": true}`, site), "ban_link")
		ada.Call(t, "POST /links", coded("bank/login")).Refuses(t, 409, "code_taken")
		s.Visit(t, "/bank/login").Has(t, 403)
		undoVerdict(t, s, ban).Has(t, 200)
		ada.Create(t, coded("bank/login"))
	})
}
