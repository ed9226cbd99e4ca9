package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// operation describes a route.
type operation struct {
	// route is a method and a path, such as "GET /links".
	route, id, tag, summary, description string
	// example is a request body.
	example string
	// status is 200 unless set. alsoOK describes the 200 that an operation which creates may give instead.
	status int
	alsoOK string
}

// none stands for no parameters, or for no body in the answer.
type none struct{}

type reply[R any] struct {
	Status int
	Body   R
}

// route adds an operation without a request body. P holds its parameters, and R is its answer.
func route[P, R any](a *API, op operation, handle func(*call, *P) (R, error)) {
	register(a, op, nil, handle)
}

// routeBody adds an operation that takes a B. It decodes the body itself, in one strict pass.
func routeBody[P, B, R any](a *API, op operation, handle func(*call, *P, *B) (R, error)) {
	body := &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		"application/json": {Schema: schemaOf[B](a.huma.OpenAPI().Components.Schemas), Example: json.RawMessage(op.example)},
	}}
	register(a, op, body, func(c *call, params *P) (answer R, err error) {
		var decoded B
		if err := decode(c.body, &decoded); err != nil {
			return answer, err
		}
		return handle(c, params, &decoded)
	})
}

func (op *operation) describe() huma.Operation {
	method, path, _ := strings.Cut(op.route, " ")
	return huma.Operation{
		Method: method, Path: path, OperationID: op.id, Tags: []string{op.tag}, Summary: op.summary,
		Description: op.description, DefaultStatus: cmp.Or(op.status, http.StatusOK), Responses: map[string]*huma.Response{},
	}
}

func register[P, R any](a *API, op operation, body *huma.RequestBody, handle func(*call, *P) (R, error)) {
	described := op.describe()
	status := described.DefaultStatus
	if status == http.StatusNoContent {
		huma.Register(a.huma, described, func(ctx context.Context, params *P) (*none, error) {
			if _, err := handle(ctx.Value(callKey{}).(*call), params); err != nil {
				return nil, a.problem(ctx, err)
			}
			return nil, nil
		})
	} else {
		huma.Register(a.huma, described, func(ctx context.Context, params *P) (*reply[R], error) {
			c := ctx.Value(callKey{}).(*call)
			answer, err := handle(c, params)
			if err != nil {
				return nil, a.problem(ctx, err)
			}
			return &reply[R]{Status: cmp.Or(c.status, status), Body: answer}, nil
		})
	}
	a.list(op, body)
}

// list completes the description of a registered operation, and adds it to the reference.
func (a *API) list(op operation, body *huma.RequestBody) {
	method, path, _ := strings.Cut(op.route, " ")
	listed := operationsOf(a.huma.OpenAPI().Paths[path])[method]
	listed.RequestBody = body
	for _, p := range listed.Parameters {
		// Tools that fill in a request look at the parameter, and huma puts its example into the schema.
		if len(p.Schema.Examples) > 0 {
			p.Example = p.Schema.Examples[0]
		}
	}
	a.listed = append(a.listed, listed)
	listed.Responses["default"] = &huma.Response{
		Description: "A refusal or a failure",
		Content:     map[string]*huma.MediaType{problemType: {Schema: schemaOf[Problem](a.huma.OpenAPI().Components.Schemas)}},
	}
	if op.alsoOK != "" {
		listed.Responses["200"] = &huma.Response{Description: op.alsoOK, Content: listed.Responses[strconv.Itoa(listed.DefaultStatus)].Content}
	}
	if method == http.MethodPost {
		listed.Parameters = append(listed.Parameters, &huma.Param{
			Name: "Idempotency-Key", In: "header", Schema: &huma.Schema{Type: huma.TypeString},
			Description: "Up to 255 bytes. For a day, repeating the request with this key does its work only once.",
		})
	}
}

// RouteOf names the operation that a request asks for, such as "GET /api/v1/links/{code}", or else says "unknown".
func (a *API) RouteOf(r *http.Request) string {
	// For a CONNECT, the mux may give a path in place of a pattern.
	if _, pattern := a.operations.Handler(r); r.Method != http.MethodConnect && strings.Contains(pattern, " ") {
		return pattern
	}
	return "unknown"
}

func operationsOf(path *huma.PathItem) map[string]*huma.Operation {
	return map[string]*huma.Operation{
		http.MethodGet: path.Get, http.MethodPost: path.Post, http.MethodPut: path.Put,
		http.MethodPatch: path.Patch, http.MethodDelete: path.Delete,
	}
}

func schemaOf[T any](registry huma.Registry) *huma.Schema {
	return registry.Schema(reflect.TypeFor[T](), true, "")
}
