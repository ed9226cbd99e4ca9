package api_test

import (
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestOpenAPI(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		doc := readExamples(t, s)
		byRoute := map[string]*operation{}
		for _, op := range doc.operations {
			byRoute[op.method+" "+op.path] = op
		}
		for _, route := range []string{
			"POST /links", "POST /bulk/links", "GET /links", "GET /links/{code}", "PATCH /links/{code}", "DELETE /links/{code}", "GET /stats",
		} {
			if byRoute[route] == nil {
				t.Fatalf("the document lacks %s", route)
			}
		}
		t.Run("every operation needs a key", func(t *testing.T) {
			for _, op := range doc.operations {
				route, body := op.example()
				for header, code := range map[string]string{
					"": "missing_key", "Bearer": "missing_key", "Basic " + s.Key: "missing_key", "Bearer " + s.Key + "x": "invalid_key",
				} {
					answer := s.Call(t, route, body, "Authorization: "+header)
					answer.Refuses(t, 401, code)
					equal(t, "WWW-Authenticate", answer.Header.Get("WWW-Authenticate"), "Bearer")
					doc.describes(t, op, answer)
				}
			}
			equal(t, "links", len(s.List(t, "")), 0)
		})
		t.Run("examples work", func(t *testing.T) {
			for _, op := range doc.operations {
				route, body := op.example()
				if body != "" && !op.takesFile() {
					doc.conforms(t, op, "requestBody", "application/json", body)
				}
				answer := s.Call(t, route, body)
				if status, refused := withoutRegions[op.OperationID]; refused {
					answer.Has(t, status)
				} else if answer.Status/100 != 2 || strings.Contains(answer.Body, `{"error":`) && op.takesFile() {
					t.Errorf("%v", answer)
				}
				doc.describes(t, op, answer)
			}
		})
		t.Run("other answers match their schemas", func(t *testing.T) {
			const nulls = `{"url": "example.com", "reuse": true, "space": 1, "code": null, "tags": null, "expires_at": null, "length": null}`
			for _, body := range []string{fullLink, fullLink, nulls, nulls, apitest.JSON(`{"url": %s}`, site+strings.Repeat("a", 4000))} {
				doc.conforms(t, byRoute["POST /links"], "requestBody", "application/json", body)
				doc.describes(t, byRoute["POST /links"], s.Call(t, "POST /links", body))
			}
			doc.describes(t, byRoute["POST /bulk/links"], s.Call(t, "POST /bulk/links", apitest.BulkBody(nulls, fullLink, coded("new"))))
			for _, query := range []string{"limit=1", "tag=none", "status=deleted", "limit=0"} {
				doc.describes(t, byRoute["GET /links"], s.Call(t, "GET /links?"+query, ""))
			}
		})
	})
}
