package redirect

import (
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/observe"
)

// conclude counts a visit, and is deferred. Only one that fails or is traced costs an allocation.
func (h *Handler) conclude(v *visit, resp *listener.Response) {
	panicked := recover()
	if panicked != nil {
		listener.Fail(resp)
	}
	outcome := observe.OutcomeOf(resp.Status)
	if v.blocked {
		outcome = observe.Blocked
		if !v.blockedForVisitor {
			h.Observer.NoteBlocked(v.route.LinkID, v.Now)
		}
	}
	drawn := h.Observer.CountVisit(v.Stripe, outcome, v.Now, v.posted == nil && (v.route != nil || outcome == observe.Failed))
	if !drawn && outcome != observe.Failed {
		return
	}
	request := h.Observer.Describe(observe.Origin{ID: string(v.RequestID), TraceParent: string(v.TraceParent)}, v.Now, resp.Status, drawn)
	resp.Header = append(slices.Clip(resp.Header), listener.Field{Name: observe.IDHeader, Value: request.ID()})
	if panicked != nil {
		observe.LogPanic(request, h.Log, panicked)
	} else if v.outage != nil && h.outageWarning.Open(v.Now, 10*time.Second) {
		h.Log.ErrorContext(request, v.outageMessage, "error", v.outage)
	}
}
