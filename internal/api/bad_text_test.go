package api_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

// badTexts can be stored nowhere, and each breaks some engine's query.
var badTexts = []string{"a\x00b", "a\xffb", strings.Repeat("é", 9000)}

// spoiled returns requests that differ from the operation's example in one input, which holds the text.
func spoiled(op *operation, fields map[string]json.RawMessage, text string) (requests [][2]string) {
	route, body := op.example()
	path, rawQuery, _ := strings.Cut(route, "?")
	for _, p := range op.Parameters {
		query, _ := url.ParseQuery(rawQuery)
		switch p.In {
		case "path":
			steps := strings.Split(path, "/")
			steps[slices.Index(strings.Split(op.path, "/"), "{"+p.Name+"}")] = url.PathEscape(text)
			requests = append(requests, [2]string{strings.Join(steps, "/") + "?" + rawQuery, body})
		case "query":
			if query.Set(p.Name, text); p.Name == "name" {
				query.Del("id")
			}
			requests = append(requests, [2]string{path + "?" + query.Encode(), body})
		}
	}
	quoted := `"` + strings.ReplaceAll(text, "\x00", `\u0000`) + `"`
	for field, schema := range fields {
		var members map[string]json.RawMessage
		_ = json.Unmarshal([]byte(body), &members) // TestOpenAPI checks the examples.
		members[field] = json.RawMessage(`"$"`)
		if strings.Contains(string(schema), `"array"`) {
			// A request takes one list, and a key is for a space or for lists.
			members = map[string]json.RawMessage{field: json.RawMessage(`["$"]`)}
		}
		encoded, _ := json.Marshal(members)
		requests = append(requests, [2]string{route, strings.Replace(string(encoded), `"$"`, quoted, 1)})
	}
	return requests
}

func TestBadTextInAnyInputIsNeverTheServersFault(t *testing.T) {
	t.Parallel()
	runDescribed(t, func(t *testing.T, s *apitest.Server) {
		doc := readExamples(t, s)
		for _, op := range doc.operations {
			for _, text := range badTexts {
				for _, request := range spoiled(op, doc.fieldsOf(op), text) {
					answer := s.Call(t, request[0], request[1])
					// A look-up may just find nothing, and the rows of a file are refused one by one.
					stored := answer.Status/100 == 2 && op.method != "GET" && !op.takesFile() && !strings.HasPrefix(op.path, "/bulk/")
					if answer.Status >= 500 || stored || len(answer.Body) > 2000 {
						t.Errorf("with %.100s, %v", request[1], answer)
					}
				}
			}
			// The example makes what the next operations are aimed at.
			route, body := op.example()
			equal(t, route, s.Call(t, route, body).Status/100, cmp.Or(withoutRegions[op.OperationID]/100, 2))
		}
		for _, text := range badTexts {
			s.Visit(t, "/api/segment/get/"+url.PathEscape(text), "Authorization: Bearer "+s.Key).Refuses(t, 422, "invalid_name")
		}
		equal(t, "fields of a new name", slices.Sorted(maps.Keys(doc.fieldsOf(doc.find("PUT /names/a")))), []string{"id", "name", "type"})
	})
}
