package observe

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/trace"

	"github.com/jaunt/jaunt/internal/access"
)

const maxIDBytes = 200

// StatusClasses are the outcomes of a route. The 4xx leaves 429 out.
var StatusClasses = [...]string{"2xx", "3xx", "4xx", "429", "5xx"}

// Origin is what the sender says of a request, in X-Request-ID and traceparent. Either may be empty or nonsense.
type Origin struct{ ID, TraceParent string }

// Request is the context of one request. Work that it starts may outlast its End.
type Request struct {
	context.Context
	observer *Observer
	route    Route
	began    time.Time
	parent   trace.SpanContext

	mu sync.Mutex
	// id is made when it is first needed, which for most TCP calls is never.
	id               string
	accountID, keyID int64
	errorCode        string
	// span is nil unless the request is traced.
	span     trace.Span
	children int
}

type requestKey struct{}

func (r *Request) Value(key any) any {
	if key == (requestKey{}) {
		return r
	}
	return r.Context.Value(key)
}

// from returns nil outside a request.
func from(ctx context.Context) *Request {
	r, _ := ctx.Value(requestKey{}).(*Request)
	return r
}

// Begin fills a new Request, which a caller may keep within a struct of its own to spare an allocation.
func (o *Observer) Begin(ctx context.Context, r *Request, route Route, origin Origin, began time.Time) {
	r.open(ctx, o, route, origin, began)
	if o.draws(o.CallRatio) {
		r.startSpan()
	}
}

func (r *Request) open(ctx context.Context, o *Observer, route Route, origin Origin, began time.Time) {
	r.Context, r.observer, r.route, r.began, r.parent = ctx, o, route, began, parseParent(origin.TraceParent)
	if isSane(origin.ID) {
		r.id = origin.ID
	}
}

// isSane takes the IDs that proxies and balancers make, and nothing that a log or a header would have to escape.
func isSane(id string) bool {
	return len(id) <= maxIDBytes && !strings.ContainsFunc(id, func(c rune) bool {
		return (c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && !strings.ContainsRune("-_.:;=+/@|", c)
	})
}

func (r *Request) ID() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lockedID()
}

func (r *Request) lockedID() string {
	if r.id == "" {
		r.id = uuid.NewString()
	}
	return r.id
}

// Identify notes who has sent the request. Only an administrator's wish for a trace is granted, since on an open
// installation anyone can get a key.
func Identify(ctx context.Context, caller access.Caller) {
	if r := from(ctx); r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.accountID, r.keyID = caller.AccountID, caller.KeyID; caller.Admin && r.parent.IsSampled() {
			r.startSpan()
		}
	}
}

// Refuse notes an error code that the request, or one of its items, is answered with.
func Refuse(ctx context.Context, code string) {
	if r := from(ctx); r != nil {
		r.observer.CountRefusal(code)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.errorCode = code
	}
}

// statusAbandoned is nginx's, for work that failed because its caller had left.
const statusAbandoned = 499

// End counts the request. TCP calls have HTTP's statuses.
func (r *Request) End(status int) {
	if status >= http.StatusInternalServerError && r.Err() != nil {
		status = statusAbandoned
	}
	took := time.Since(r.began)
	r.observer.tallyOf(r.route).add(rand.Uint32(), classOf(status), took)
	r.endSpan(status)
	if log := r.observer.RequestLog; log != nil && !r.route.Quiet {
		log.LogAttrs(r, slog.LevelInfo, "answered", r.summary(status, took)...)
	}
}

func classOf(status int) int {
	switch {
	case status >= http.StatusInternalServerError:
		return 4
	case status == http.StatusTooManyRequests:
		return 3
	}
	return max(status/100-2, 0)
}

func (r *Request) summary(status int, took time.Duration) []slog.Attr {
	r.mu.Lock()
	defer r.mu.Unlock()
	summary := []slog.Attr{
		slog.String("protocol", string(r.route.Protocol)), slog.String("route", r.route.Name), slog.Int("status", status),
		slog.Float64("duration_ms", float64(took.Microseconds())/1000),
	}
	if r.errorCode != "" {
		summary = append(summary, slog.String("code", r.errorCode))
	}
	if r.accountID != 0 {
		summary = append(summary, slog.Int64("account_id", r.accountID), slog.Int64("key_id", r.keyID))
	}
	return summary
}
