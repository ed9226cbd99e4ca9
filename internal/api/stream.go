package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// stream writes an answer that is not JSON. Until it has written, its error becomes a problem document. After that
// the connection is cut, so that half an answer cannot pass for a whole one.
type stream func(http.ResponseWriter) error

// routeStream adds an operation whose answer has one of the content types.
func routeStream[P any](a *API, op operation, contentTypes []string, handle func(*call, *P) (stream, error)) {
	described := op.describe()
	content := map[string]*huma.MediaType{}
	for _, contentType := range contentTypes {
		content[contentType] = &huma.MediaType{Schema: &huma.Schema{Type: "string", Format: "binary"}}
	}
	described.Responses["200"] = &huma.Response{Description: "OK", Content: content}
	huma.Register(a.huma, described, func(ctx context.Context, params *P) (*huma.StreamResponse, error) {
		write, err := handle(ctx.Value(callKey{}).(*call), params)
		if err != nil {
			return nil, a.problem(ctx, err)
		}
		return &huma.StreamResponse{Body: func(c huma.Context) {
			r, w := humago.Unwrap(c)
			a.send(r.Context(), write, &watchedWriter{ResponseWriter: w})
		}}, nil
	})
	a.list(op, nil)
}

func (a *API) send(ctx context.Context, write stream, w *watchedWriter) {
	switch err := write(w); {
	case err == nil:
	case !w.began:
		w.Header().Del("Content-Disposition")
		a.Refuse(w, err)
	default:
		if ctx.Err() == nil {
			a.log.WarnContext(ctx, "an answer was cut short", "error", err)
		}
		panic(http.ErrAbortHandler)
	}
}

type watchedWriter struct {
	http.ResponseWriter
	began bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.began = true
	return w.ResponseWriter.Write(p)
}

func (w *watchedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
