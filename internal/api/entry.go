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
	"github.com/jaunt/jaunt/internal/observe"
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

// Proof is the headers by which a caller is known. A key goes before a cookie.
type Proof struct {
	Authorization string `header:"Authorization" hidden:"true"`
	Cookie        string `header:"Cookie" hidden:"true"`
}

func proofOf(r *http.Request) Proof {
	return Proof{Authorization: r.Header.Get("Authorization"), Cookie: r.Header.Get("Cookie")}
}

// identify gives the secret too.
func (a *API) identify(ctx context.Context, from netip.Addr, proof Proof) (caller access.Caller, secret string, err error) {
	if secret = access.BearerKey(proof.Authorization); secret != "" {
		caller, err = a.Door.Authenticate(ctx, from, apikey.Hash(secret))
		return caller, secret, err
	}
	if secret = a.SignIn.Cookie.In(proof.Cookie); secret == "" || proof.Authorization != "" {
		return caller, "", errMissingKey
	}
	person, err := a.SignIn.Identify(ctx, secret)
	return person.Caller, secret, err
}

// enter counts the request, so it is called once for each. A free one costs no quota, nor does a signed-in browser's.
func (a *API) enter(ctx context.Context, from netip.Addr, proof Proof, free bool) (e entry) {
	switch e.caller, e.secret, e.refusal = a.identify(ctx, from, proof); {
	case e.refusal != nil:
	case free || e.caller.KeyID == 0:
		observe.Identify(ctx, e.caller)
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

// ForAdministrators guards a path outside the API. The action completes "only an administrator may". It costs no quota.
func (a *API) ForAdministrators(action string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Cache-Control"] = noStore
		e := a.enter(r.Context(), a.Trust.AddressOf(r), proofOf(r), true)
		if e.refusal == nil {
			e.refusal = e.caller.RequireAdmin(action)
		}
		if e.refusal != nil {
			a.Refuse(w, e.refusal)
			return
		}
		next.ServeHTTP(w, r)
	})
}
