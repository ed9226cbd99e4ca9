package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/observe"
	"github.com/jaunt/jaunt/internal/text"
)

const problemType = "application/problem+json"

// Problem is an RFC 9457 problem document.
type Problem struct {
	Type   string `json:"type" example:"about:blank"`
	Title  string `json:"title" doc:"The status in words."`
	Status int    `json:"status"`
	Code   string `json:"code" doc:"A stable name for programs to branch on." example:"code_taken"`
	Detail string `json:"detail" doc:"The cause, for people."`
	Field  string `json:"field,omitempty" doc:"The input at fault, if one is."`
	// RetryAfter is in the document because an item of a bulk answer has no headers.
	RetryAfter int `json:"retry_after,omitzero" doc:"With status 429, the seconds to wait."`
}

func newProblem(status int, code, detail string) *Problem {
	return &Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Code: code, Detail: detail}
}

// problem translates an error, and logs it if it is the server's.
func (a *API) problem(ctx context.Context, err error) *Problem {
	known := fault.From(err)
	observe.Refuse(ctx, known.Code)
	if known.Kind == fault.Internal {
		a.log.ErrorContext(ctx, "a request failed", "error", err)
	} else if known.Kind == fault.Unavailable && a.outages.Open(time.Now(), 10*time.Second) {
		a.log.ErrorContext(ctx, "requests are being refused", "code", known.Code, "error", err)
	}
	p := newProblem(known.Kind.Status(), known.Code, known.Detail)
	if p.Field = known.Field; known.Kind == fault.TooMany {
		p.RetryAfter = known.RetryAfter()
	}
	return p
}

func (p *Problem) Error() string             { return p.Detail }
func (p *Problem) GetStatus() int            { return p.Status }
func (p *Problem) ContentType(string) string { return problemType }

func (p *Problem) GetHeaders() http.Header {
	switch p.Status {
	case http.StatusUnauthorized:
		return http.Header{"Www-Authenticate": {"Bearer"}}
	case http.StatusTooManyRequests:
		return http.Header{"Retry-After": {strconv.Itoa(p.RetryAfter)}}
	case http.StatusServiceUnavailable:
		return http.Header{"Retry-After": {"2"}}
	}
	return nil
}

func (p *Problem) write(w http.ResponseWriter) {
	for name, values := range p.GetHeaders() {
		w.Header()[name] = values
	}
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(p.Status)
	_ = json.MarshalWrite(w, p, jsontext.AllowInvalidUTF8(true)) // It fails only when the client is gone.
}

// NotFound answers for a path of Jaunt's own that leads nowhere.
func NotFound(w http.ResponseWriter, r *http.Request) {
	newProblem(http.StatusNotFound, "no_such_path", fmt.Sprintf("there is nothing at %q", text.Excerpt(r.URL.Path))).write(w)
}

// Refuse answers with the error as a problem document.
func (a *API) Refuse(w http.ResponseWriter, err error) { a.problem(observe.ContextOf(w), err).write(w) }

// Huma offers no other way to shape the errors that it finds in parameters.
func init() {
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		p := newProblem(status, "invalid_request", message)
		if detail, found := errors.AsType[*huma.ErrorDetail](errors.Join(causes...)); found {
			_, name, _ := strings.Cut(detail.Location, ".")
			p.Code, p.Field = "invalid_parameter", text.Excerpt(name)
			p.Detail = fmt.Sprintf("%s: %s", p.Field, text.Excerpt(detail.Message))
		}
		return p
	}
}
