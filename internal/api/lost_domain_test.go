package api_test

import (
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestAFormerHolderGainsNothingOnItsOldDomain(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	const on = "?domain=go.example"
	grant(t, s, "go.example", "main")
	for _, code := range []string{"kept", "deleted"} {
		smart(t, s, code, `"domain": "go.example"`)
	}
	s.Call(t, "DELETE /domains/go.example", "").Has(t, 204)
	s.Delete(t, "deleted"+on)
	s.Call(t, "POST /links/deleted/restore"+on, "{}").Refuses(t, 422, "unknown_domain")
	s.Call(t, "PATCH /links/kept"+on, `{"forward_path": true}`).Refuses(t, 422, "unknown_domain")
	equal(t, "a job", summary(runJob(t, s, `{"filter": {"status": "all"}, "edit": {"forward_path": true}}`)), "done: 1 matched, 0 changed, 1 refused")
	s.Edit(t, "kept"+on, `{"url": %s, "expires_at": null}`, other)
	s.Visit(t, "/kept", "Host: go.example").LeadsTo(t, other)

	restored := apitest.Decode[apitest.Link](t, s.Call(t, "POST /links/kept/restore"+on, `{"revision": 1}`), 200)
	equal(t, "warnings of the expiry that came back", len(restored.Warnings), 1)
}
