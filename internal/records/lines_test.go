package records

import (
	"bytes"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
)

func FuzzLines(f *testing.F) {
	f.Add([]byte(`{"kind": "account", "id": 42, "username": "@Ada", "email": "A@example.com", "created_at": "2020-01-01T00:00:00+01:00"}
{"kind": "space", "id": 7, "handle": "+44 20 7946 0958", "handle_type": "phone", "owner": 42, "attributes": {"a": [1]}, "flags": ["bit16"]}
{"kind": "member", "space": 7, "account": 43, "role": "editor"}
{"kind": "identity", "account": 42, "provider": "p", "subject": "s"}
{"kind": "name", "namespace": "nicks", "id": 0, "name": "ada"}
{"kind": "namespace", "name": "nicks", "folding": "handle"}
{"kind": "sequence", "name": "orders", "next": 0}`))
	admin := access.Caller{Admin: true}
	f.Fuzz(func(t *testing.T, file []byte) {
		err := eachLine(bytes.NewReader(file), func(_ int64, line []byte) error {
			r, err := parse(line, admin)
			if fault.Is(err, fault.Internal) || r != nil && r.subject() == "" {
				t.Fatalf("%q gave %v", line, err)
			}
			if err != nil {
				return nil
			}
			written, err := json.Marshal(r, jsontext.PreserveRawStrings(true))
			if again, againErr := parse(written, admin); err != nil || againErr != nil || again.subject() != r.subject() {
				t.Fatalf("%q was written as %q: %v, %v", line, written, err, againErr)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}
