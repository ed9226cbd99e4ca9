package observe

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"runtime/debug"
	"time"
)

// IDHeader is in the form that net/http keeps.
const IDHeader = "X-Request-Id"

// Handler observes the requests of next, and logs its panics.
func (o *Observer) Handler(next http.Handler, routeOf func(*http.Request) Route, log *slog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := &answer{ResponseWriter: w}
		request := &answer.request
		o.Begin(r.Context(), request, routeOf(r), Origin{r.Header.Get(IDHeader), r.Header.Get("Traceparent")}, time.Now())
		w.Header()[IDHeader] = []string{request.ID()}
		defer func() {
			cause := recover()
			if cause == nil {
				request.End(cmp.Or(answer.status, http.StatusOK))
				return
			}
			if err, _ := cause.(error); !errors.Is(err, http.ErrAbortHandler) {
				LogPanic(request, log, cause)
			}
			request.End(http.StatusInternalServerError)
			panic(http.ErrAbortHandler)
		}()
		next.ServeHTTP(answer, r.WithContext(request))
	})
}

func LogPanic(ctx context.Context, log *slog.Logger, cause any) {
	log.ErrorContext(ctx, "a handler panicked", "panic", cause, "stack", string(debug.Stack()))
}

type answer struct {
	http.ResponseWriter
	request Request
	status  int
}

func (a *answer) WriteHeader(status int) {
	if a.status < http.StatusOK {
		a.status = status
	}
	a.ResponseWriter.WriteHeader(status)
}

func (a *answer) Unwrap() http.ResponseWriter { return a.ResponseWriter }

// ContextOf returns the context of the request that w answers.
func ContextOf(w http.ResponseWriter) context.Context {
	switch w := w.(type) {
	case *answer:
		return &w.request
	case interface{ Unwrap() http.ResponseWriter }:
		return ContextOf(w.Unwrap())
	}
	return context.Background()
}
