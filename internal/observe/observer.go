// Package observe follows each request from its start to its answer: it names it, times it, and perhaps traces it.
// Nothing that a caller sends becomes a label or a span's attribute.
package observe

import (
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"go.opentelemetry.io/otel/trace"
)

// Observer is one node's. Its fields are set before the first request.
type Observer struct {
	// Tracer is nil unless traces are sent.
	Tracer trace.Tracer
	// CallRatio and VisitRatio are the shares that are traced.
	CallRatio, VisitRatio float64
	// RequestLog is nil unless each request gets a line.
	RequestLog *slog.Logger

	visits, untimed Tally
	blocked         blockedLinks
	// routes maps a Route to its *Tally.
	routes   sync.Map
	refusals [len(countedRefusals)]atomic.Int64
}

// Protocol is a way in.
type Protocol string

const (
	HTTP Protocol = "http"
	TCP  Protocol = "tcp"
)

// Route is one of a fixed set: an operation's pattern, a call's name, or a class of paths.
type Route struct {
	Protocol Protocol
	Name     string
	// Quiet keeps a route that machines ask for all day out of the traces and the log of requests.
	Quiet bool
}

// Expect makes a route's figures exist before its first request, so that this one shows as an increase.
func (o *Observer) Expect(route Route) { o.tallyOf(route) }

func (o *Observer) tallyOf(route Route) *Tally {
	tally, found := o.routes.Load(route)
	if !found {
		tally, _ = o.routes.LoadOrStore(route, new(Tally))
	}
	return tally.(*Tally)
}

// Routes yields those that have been asked for. Their outcomes are indexes of StatusClasses.
func (o *Observer) Routes(yield func(Route, Sums) bool) {
	o.routes.Range(func(route, tally any) bool { return yield(route.(Route), tally.(*Tally).sums()) })
}

// countedRefusals are the error codes that an operator can do something about.
var countedRefusals = [...]string{
	"blocked", "quota_exceeded", "rate_limited", "too_many_failures",
	"overloaded", "disk_full", "store_busy", "store_unavailable", "warehouse_unavailable", "wrong_role", "internal",
}

// CountRefusal passes over the codes that are not counted.
func (o *Observer) CountRefusal(code string) {
	if i := slices.Index(countedRefusals[:], code); i >= 0 {
		o.refusals[i].Add(1)
	}
}

// Refusals yields error codes, and how often each was given.
func (o *Observer) Refusals(yield func(code string, count int64) bool) {
	for i, code := range countedRefusals {
		if !yield(code, o.refusals[i].Load()) {
			return
		}
	}
}
