package api_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

type parameter struct {
	Name, In string
	Example  any
}

type operation struct {
	method, path string

	OperationID string
	Parameters  []parameter
	RequestBody *struct {
		Content map[string]struct {
			Example json.RawMessage
			Schema  struct {
				Ref string `json:"$ref"`
			}
		}
	}
	Responses map[string]struct{ Content map[string]json.RawMessage }
}

// example returns the route and body that the document suggests.
func (op *operation) example() (route, body string) {
	route = op.method + " " + op.path
	query := url.Values{}
	for _, p := range op.Parameters {
		if p.In == "path" {
			route = strings.ReplaceAll(route, "{"+p.Name+"}", fmt.Sprint(p.Example))
		} else if p.Example != nil {
			query.Set(p.Name, fmt.Sprint(p.Example))
		}
	}
	if len(query) > 0 {
		route += "?" + query.Encode()
	}
	if op.takesFile() {
		_ = json.Unmarshal(op.RequestBody.Content[fileType].Example, &body)
	} else if op.RequestBody != nil {
		body = string(op.RequestBody.Content["application/json"].Example)
	}
	return route, body
}

const fileType = "application/octet-stream"

func (op *operation) takesFile() bool {
	return op.RequestBody != nil && op.RequestBody.Content[fileType].Example != nil
}

type document struct {
	// Operations that make things come first, and those that delete them last.
	operations []*operation
	Servers    []struct{ URL string }
	Paths      map[string]map[string]*operation
	Components struct {
		Schemas map[string]struct{ Properties map[string]json.RawMessage }
	}

	mu      sync.Mutex
	schemas *jsonschema.Compiler
}

func readDocument(t *testing.T, s *apitest.Server) *document {
	t.Helper()
	answer := s.Visit(t, "/api/v1/openapi.json")
	doc := apitest.Decode[*document](t, answer, 200)
	equal(t, "the document's server", doc.Servers[0].URL, s.URL+"/api/v1")
	for _, method := range []string{"post", "put", "patch", "get", "delete"} {
		for _, path := range slices.Sorted(maps.Keys(doc.Paths)) {
			if op := doc.Paths[path][method]; op != nil {
				op.method, op.path = strings.ToUpper(method), path
				doc.operations = append(doc.operations, op)
			}
		}
	}
	// The other examples need the account and the space.
	for _, id := range []string{"deleteSpace", "deleteAccount"} {
		at := slices.IndexFunc(doc.operations, func(op *operation) bool { return op.OperationID == id })
		last := doc.operations[at]
		doc.operations = append(slices.Delete(doc.operations, at, at+1), last)
	}
	whole, err := jsonschema.UnmarshalJSON(strings.NewReader(answer.Body))
	doc.schemas = jsonschema.NewCompiler()
	doc.schemas.AssertFormat()
	if err := errors.Join(err, doc.schemas.AddResource("urn:openapi", whole)); err != nil {
		t.Fatal(err)
	}
	return doc
}

// readExamples is readDocument for a test that sends the examples. A second server is their Shlink, so that none calls out.
func readExamples(t *testing.T, s *apitest.Server) *document {
	t.Helper()
	doc, source := readDocument(t, s), apitest.Start(t, "")
	live := doc.Paths["/imports/live"]["post"].RequestBody.Content
	body := live["application/json"]
	body.Example = []byte(strings.NewReplacer("https://s.example", source.URL, "its-api-key", source.Key).Replace(string(body.Example)))
	live["application/json"] = body
	return doc
}

// fieldsOf returns the schemas of the fields of a request's body.
func (doc *document) fieldsOf(op *operation) map[string]json.RawMessage {
	if op.RequestBody == nil {
		return nil
	}
	ref := op.RequestBody.Content["application/json"].Schema.Ref
	return doc.Components.Schemas[strings.TrimPrefix(ref, "#/components/schemas/")].Properties
}

// conforms checks JSON against the schema of a part of the operation, such as "requestBody".
func (doc *document) conforms(t testing.TB, op *operation, part, contentType, body string) {
	t.Helper()
	escape := strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace
	doc.mu.Lock()
	defer doc.mu.Unlock()
	schema, err := doc.schemas.Compile(fmt.Sprintf("urn:openapi#/paths/%s/%s/%s/content/%s/schema",
		escape(op.path), strings.ToLower(op.method), part, escape(contentType)))
	if err != nil {
		t.Error(err)
		return
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(body))
	if err := errors.Join(err, schema.Validate(value)); err != nil {
		t.Errorf("%s, %s: %v\n%.500s", op.OperationID, part, err, body)
	}
}

func (doc *document) describes(t testing.TB, op *operation, a apitest.Answer) {
	t.Helper()
	status := strconv.Itoa(a.Status)
	if a.Status >= 400 {
		status = "default"
	}
	if response, found := op.Responses[status]; !found {
		t.Errorf("%v, a status that the document lacks", a)
	} else if mediaType, _, _ := strings.Cut(a.Header.Get("Content-Type"), ";"); a.Body != "" && !strings.HasSuffix(mediaType, "json") {
		if response.Content[mediaType] == nil {
			t.Errorf("%s gave %s, a type that the document lacks", op.OperationID, mediaType)
		}
	} else if a.Body != "" || len(response.Content) > 0 {
		doc.conforms(t, op, "responses/"+status, a.Header.Get("Content-Type"), a.Body)
	}
}

// find returns the operation that serves a route such as "GET /keys/7".
func (doc *document) find(route string) *operation {
	route, _, _ = strings.Cut(route, "?")
	fits := func(pattern, step string) bool { return pattern == step || strings.HasPrefix(pattern, "{") }
	for _, op := range doc.operations {
		if slices.EqualFunc(strings.Split(op.method+" "+op.path, "/"), strings.Split(route, "/"), fits) {
			return op
		}
	}
	return nil
}

func (doc *document) watch(t testing.TB, route string, a apitest.Answer) {
	t.Helper()
	if op := doc.find(route); op == nil {
		t.Errorf("the document lacks %.200s", route)
	} else if len(a.Body) < 100<<10 {
		doc.describes(t, op, a)
	}
}
