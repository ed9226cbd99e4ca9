package api_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func holdingNewAccounts(s *config.Settings) { s.Hold.NewAccounts = true }

// newAuthor makes an account whose key defaults to a space of the same name.
func newAuthor(t *testing.T, s *apitest.Server, name string) apitest.User {
	t.Helper()
	user := s.NewUser(t, name)
	user.Register(t, `{"handle": %q}`, name)
	user.Server = user.WithKey(t, `{"kind": "account", "space": %q}`, name)
	return user
}

func sendReport(t *testing.T, s *apitest.Server, shortURL, reason, note string, header ...string) apitest.Answer {
	t.Helper()
	form := url.Values{"url": {shortURL}, "reason": {reason}, "note": {note}}.Encode()
	return s.Send(t, "POST", "/-/report", strings.NewReader(form), append(header, "Content-Type: application/x-www-form-urlencoded")...)
}

func itemPath(l apitest.Link) string { return fmt.Sprint("/review/items/", l.ID) }

func reviewItem(t *testing.T, s *apitest.Server, l apitest.Link) client.ReviewItem {
	t.Helper()
	return apitest.Read[client.ReviewItem](t, s, itemPath(l))
}

// judge looks at the link, and gives the verdict.
func judge(t *testing.T, s *apitest.Server, l apitest.Link, verdict string) client.Verdict {
	t.Helper()
	return apitest.Made[client.Verdict](t, s, "/review/verdicts", `{"verdict": %q, "link": %d, "seen": %q}`, verdict, l.ID, reviewItem(t, s, l).Digest)
}

func undoVerdict(t *testing.T, s *apitest.Server, v client.Verdict) apitest.Answer {
	t.Helper()
	return s.Call(t, fmt.Sprint("DELETE /review/verdicts/", v.ID), "")
}

// queued gives each item as its code and causes.
func queued(t *testing.T, s *apitest.Server, query string) string {
	t.Helper()
	return strings.Join(column(apitest.All[client.ReviewItem](t, s, "/review/items?"+query), func(i client.ReviewItem) string {
		return i.Code + ":" + strings.Join(i.Causes, "+")
	}), " ")
}
