package observe

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// maxChildren keeps one import from filling the queue of spans.
const maxChildren = 64

func parseParent(header string) trace.SpanContext {
	if header == "" {
		return trace.SpanContext{}
	}
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{"traceparent": header}))
}

// draws does not go by the trace's ID, as is usual, since the sender chooses that.
func (o *Observer) draws(ratio float64) bool { return o.Tracer != nil && rand.Float64() < ratio }

// startSpan needs mu, once the request is shared.
func (r *Request) startSpan() {
	if r.span == nil && r.observer.Tracer != nil && !r.route.Quiet {
		_, r.span = r.observer.Tracer.Start(trace.ContextWithRemoteSpanContext(context.Background(), r.parent), r.route.Name,
			trace.WithSpanKind(trace.SpanKindServer), trace.WithTimestamp(r.began))
	}
}

func (r *Request) endSpan(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.span == nil {
		return
	}
	r.span.SetAttributes(attribute.String("jaunt.request_id", r.lockedID()))
	if r.route.Protocol == TCP {
		r.span.SetAttributes(attribute.String("rpc.method", r.route.Name), attribute.Int("jaunt.status", status))
	} else {
		r.span.SetAttributes(attribute.Int("http.response.status_code", status))
	}
	if method, pattern, isOperation := strings.Cut(r.route.Name, " "); isOperation {
		r.span.SetAttributes(attribute.String("http.request.method", method), attribute.String("http.route", pattern))
	}
	if r.errorCode != "" {
		r.span.SetAttributes(attribute.String("jaunt.error_code", r.errorCode))
	}
	if status >= http.StatusInternalServerError {
		r.span.SetStatus(codes.Error, r.errorCode)
	}
	r.span.End()
}

// Work is a part of a request. It does nothing unless the request is traced.
type Work struct{ span trace.Span }

// Read begins a query. Its span names the first table, and nothing else of it.
func Read(ctx context.Context, query string) Work {
	work := beginWork(ctx, "database read")
	if work.span != nil {
		_, rest, _ := strings.Cut(query, " FROM ")
		if end := strings.IndexFunc(rest+" ", func(c rune) bool { return (c < 'a' || c > 'z') && c != '_' }); end > 0 {
			work.span.SetAttributes(attribute.String("db.collection.name", rest[:end]))
		}
	}
	return work
}

// Write begins the wait for a commit, which other requests may share.
func Write(ctx context.Context) Work { return beginWork(ctx, "database write") }

func beginWork(ctx context.Context, name string) (work Work) {
	r := from(ctx)
	if r == nil || r.observer.Tracer == nil {
		return work
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.span != nil && r.children < maxChildren {
		r.children++
		_, work.span = r.observer.Tracer.Start(trace.ContextWithSpan(context.Background(), r.span), name, trace.WithSpanKind(trace.SpanKindClient))
	}
	return work
}

func (w Work) End() {
	if w.span != nil {
		w.span.End()
	}
}
