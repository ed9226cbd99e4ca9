package observe

import (
	"context"
	"log/slog"
)

// WithIDs returns a log that adds the request's ID and the trace's to each line that is given a request's context.
func WithIDs(log *slog.Logger) *slog.Logger { return slog.New(idHandler{log.Handler()}) }

type idHandler struct{ slog.Handler }

func (h idHandler) Handle(ctx context.Context, line slog.Record) error {
	if r := from(ctx); r != nil {
		line = line.Clone()
		line.AddAttrs(r.ids()...)
	}
	return h.Handler.Handle(ctx, line)
}

func (h idHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return idHandler{h.Handler.WithAttrs(attrs)}
}

func (h idHandler) WithGroup(name string) slog.Handler { return idHandler{h.Handler.WithGroup(name)} }

// ids has the sender's trace even if this node adds no span to it.
func (r *Request) ids() []slog.Attr {
	r.mu.Lock()
	defer r.mu.Unlock()
	ids, within := []slog.Attr{slog.String("request_id", r.lockedID())}, r.parent
	if r.span != nil {
		within = r.span.SpanContext()
	}
	if within.HasTraceID() {
		ids = append(ids, slog.String("trace_id", within.TraceID().String()))
	}
	return ids
}
