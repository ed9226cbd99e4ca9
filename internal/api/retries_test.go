package api_test

import (
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestEveryPostIsSafeToRepeat(t *testing.T) {
	t.Parallel()
	// Without a receipt, a second go at each of these would be refused, or would make another thing.
	bodies := map[string]string{
		"createLink": anyLink, "createLinks": apitest.BulkBody(anyLink), "createKey": `{"sequences": ["a*"], "expires_at": "9999-01-01T00:00:00Z"}`,
		"registerSpace": `{"handle": "once", "flags": ["bit63"], "attributes": {"n": 12345678901234567890.0, "s": "<\u00e9>"}}`,
	}
	runDescribed(t, func(t *testing.T, s *apitest.Server) {
		type request struct{ route, body, key, answer string }
		var done []request
		for _, op := range readDocument(t, s).operations {
			route, body := op.example()
			if op.method != "POST" || strings.HasSuffix(route, "/lookup") || op.OperationID == "explainDraft" {
				continue
			}
			// Imports and campaigns find what they made before, and their own tests repeat them.
			if op.takesFile() || op.OperationID == "pullLinks" {
				continue
			}
			// These make nothing, so a repeat is harmless without a receipt.
			if withoutRegions[op.OperationID] != 0 || op.OperationID == "checkIntegrity" {
				continue
			}
			if special, found := bodies[op.OperationID]; found {
				body = special
			}
			if op.OperationID == "restoreLink" {
				s.Create(t, coded("spring"))
			}
			key := "Idempotency-Key: " + op.OperationID
			answers := apitest.Together(8, func(int) apitest.Answer { return s.Call(t, route, body, key) })
			made := append(answers[200], answers[201]...)
			if len(answers) != 1 || len(made) == 0 {
				t.Fatalf("%v; want one status of success", answers)
			}
			oneBody(t, answers)
			s.Call(t, route, body+" ", key).Refuses(t, 422, "idempotency_key_reused")
			if op.OperationID == "restoreLink" {
				// It is the same without a key too, unless the link is edited in between, as in TestHistory.
				continue
			}
			if again := s.Call(t, route, body); again.Body == made[0].Body && again.Status == made[0].Status {
				t.Errorf("%v, even without the key, so this shows nothing", again)
			}
			done = append(done, request{route, body, key, made[0].Body})
		}

		t.Run("a key that was used makes no namespace", func(t *testing.T) {
			s.Call(t, "POST /names/fresh", `{"name": "a"}`, done[0].key).Refuses(t, 422, "idempotency_key_reused")
			s.Call(t, "POST /namespaces", `{"name": "fresh", "folding": "handle"}`).Has(t, 201)
			s.Call(t, "POST /names/fresh", `{"name": "a"}`, done[0].key).Refuses(t, 422, "idempotency_key_reused")
			s.Call(t, "POST /names/fresh", `{"name": "a", "id": 1}`).Has(t, 201)
		})
		t.Run("a refusal does not use the key up, nor does another caller", func(t *testing.T) {
			s.Call(t, "POST /spaces", `{"handle": "main"}`, "Idempotency-Key: k").Refuses(t, 409, "handle_taken")
			s.Call(t, "POST /spaces", `{"handle": "mine"}`, "Idempotency-Key: k").Has(t, 201)
			s.NewUser(t, "other").Call(t, "POST /spaces", `{"handle": "mine"}`, "Idempotency-Key: k").Refuses(t, 409, "handle_taken")
		})
		s.Restart()
		t.Run("receipts outlast a restart", func(t *testing.T) {
			for _, r := range done {
				// A link's address holds the port, which has changed.
				if answer := s.Call(t, r.route, r.body, r.key); !strings.HasSuffix(r.route, "/links") {
					equal(t, r.route, answer.Body, r.answer)
				}
			}
			equal(t, "links", len(s.List(t, "")), 5)
		})
		t.Run("repeats leave no gap", func(t *testing.T) {
			s.Call(t, "POST /sequences", `{"name": "dense"}`).Has(t, 201)
			for range 3 {
				consecutive(t, draw(t, s, "dense", 5, "Idempotency-Key: five"), 1, 5)
			}
			consecutive(t, draw(t, s, "dense", 5), 6, 5)
		})
	})
}
