package api

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/jaunt/jaunt/internal/fault"
)

// FuzzDecode checks that a body is either the caller's mistake, or read as encoding/json reads it.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		`{"url": "https://example.com/\u00e9", "title": null, "tags": ["a"], "expires_at": "2030-01-01T00:00:00Z", "space": 1, "length": 7}`,
		`{"links": [{"url": "a"}, 7, null, {"url": 5}, {"space": {"a": []}}]}`, "\ufeff{}", `{"url": "a", "url": "b"}`, `{"tags": [`,
		`{"space": -1e400}`, `{"": 1}`, "{\"url\": \"\xff\"}", `null`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		accepted := func(err error) bool {
			if known := fault.From(err); known != nil && (known.Kind.Status()/100 != 4 || known.Detail == "") {
				t.Fatalf("the error is not the caller's: %v", err)
			}
			return err == nil
		}
		var plain struct {
			URL, Title string
			Links      []json.RawMessage
		}
		plainErr := json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &plain)

		var single NewLink
		if accepted(decode(body, &single)) && (plainErr != nil || single.draft().URL.Value != plain.URL) {
			t.Errorf("a new link has the URL %q, want %q, %v", single.URL.value, plain.URL, plainErr)
		}
		var patch LinkPatch
		if accepted(decode(body, &patch)) && (plainErr != nil || patch.Title.value != plain.Title) {
			t.Errorf("a patch has the title %q, want %q, %v", patch.Title.value, plain.Title, plainErr)
		}
		var bulk NewLinks
		if accepted(decode(body, &bulk)) && (plainErr != nil || len(bulk.Links) != len(plain.Links)) {
			t.Errorf("a bulk request has %d links, want %d, %v", len(bulk.Links), len(plain.Links), plainErr)
		}
		for _, one := range bulk.Links {
			accepted(one.err)
		}
	})
}
