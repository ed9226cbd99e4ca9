package api

import (
	"context"
	"net/http"
	"net/netip"
	"strconv"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/throttle"
)

var errMissingKey = fault.New(fault.Unauthenticated, "missing_key", "send an API key in the header Authorization: Bearer KEY")

// entry is what the door said to a request.
type entry struct {
	caller  access.Caller
	secret  string
	rate    throttle.Verdict
	refusal error
}

// enter counts the request, so it is called once for each. A free one costs no quota.
func (a *API) enter(ctx context.Context, from netip.Addr, authorization string, free bool) (e entry) {
	if e.secret = access.BearerKey(authorization); e.secret == "" {
		return entry{refusal: errMissingKey}
	}
	switch e.caller, e.refusal = a.Door.Authenticate(ctx, from, apikey.Hash(e.secret)); {
	case e.refusal != nil:
	case free:
		e.rate, e.refusal = a.Door.Pace(from, e.caller)
	default:
		e.rate, e.refusal = a.Door.Admit(ctx, from, e.caller)
	}
	return e
}

// rateFields is empty if no rate limit applies.
func (e *entry) rateFields() []listener.Field {
	if e.rate.Limit == 0 {
		return nil
	}
	return []listener.Field{
		{Name: "RateLimit-Limit", Value: strconv.FormatInt(e.rate.Limit, 10)},
		{Name: "RateLimit-Remaining", Value: strconv.FormatInt(e.rate.Remaining, 10)},
		{Name: "RateLimit-Reset", Value: strconv.FormatInt(throttle.Seconds(e.rate.Reset), 10)},
	}
}

func (e *entry) announce(w http.ResponseWriter) {
	for _, f := range e.rateFields() {
		w.Header()[f.Name] = []string{f.Value}
	}
}
