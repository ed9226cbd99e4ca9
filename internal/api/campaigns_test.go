package api_test

import (
	"mime/multipart"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestCampaignForm(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		s.Register(t, `{"handle": "acme"}`)
		send := func(as *apitest.Server, parts ...string) apitest.Answer {
			var body strings.Builder
			form := multipart.NewWriter(&body)
			for i := 0; i < len(parts); i += 2 {
				_ = form.WriteField(parts[i], parts[i+1])
			}
			_ = form.Close()
			return as.Send(t, "POST", "/api/v1/campaigns", strings.NewReader(body.String()),
				"Authorization: Bearer "+as.Secret(), "Content-Type: "+form.FormDataContentType())
		}
		const file, settings = "url\nhttps://example.com/\n", `{"space": "acme"}`
		send(s.NewUser(t, "stranger").Server, "link", settings, "file", file).Has(t, 404)
		send(s.WithKey(t, `{"space": "acme", "role": "viewer"}`), "link", settings, "file", file).Has(t, 403)
		send(s, "file", file, "link", settings).Refuses(t, 400, "unreadable_body")
		send(s, "link", settings).Refuses(t, 400, "unreadable_body")
		send(s, "link", `{"tag": "a"}`, "file", file).Refuses(t, 422, "unknown_field")
		equal(t, "links after the refusals", len(s.List(t, ""))+len(s.List(t, "space=acme")), 0)
		send(s, "link", settings, "file", file).Has(t, 200)
		equal(t, "links", len(s.List(t, "space=acme")), 1)
	})
}
