package api

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

const maxAnonymousBytes = 64 << 10

// anonymousOrigins keeps another site from making links from its visitors' addresses.
var anonymousOrigins http.CrossOriginProtection

// isAnonymous leaves out a request with an empty or malformed Authorization header, whose sender meant to use a key.
func (a *API) isAnonymous(r *http.Request, e *entry) bool {
	return a.Anonymous != nil && errors.Is(e.refusal, errMissingKey) && len(r.Header["Authorization"]) == 0 &&
		r.Method == http.MethodPost && r.URL.Path == Prefix+"/links"
}

// createAnonymously answers by itself, so that no operation is ever reached without a key.
func (a *API) createAnonymously(w http.ResponseWriter, r *http.Request) {
	url, err := anonymousURL(r)
	if err != nil {
		a.problem(r.Context(), err).write(w)
		return
	}
	view, rate, err := a.Anonymous.Shorten(r.Context(), a.Trust.AddressOf(r), url)
	(&entry{rate: rate}).announce(w)
	if err != nil {
		a.problem(r.Context(), err).write(w)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusCreated)
	_ = json.MarshalWrite(w, new(linkOf(&view))) // It fails only when the client is gone.
}

func anonymousURL(r *http.Request) (string, error) {
	switch {
	case anonymousOrigins.Check(r) != nil:
		return "", fault.New(fault.Forbidden, "cross_site", "a page of another site cannot make a link without a key")
	case r.URL.RawQuery != "":
		return "", needsKey("a query")
	case len(r.Header["Idempotency-Key"]) > 0:
		return "", needsKey("an Idempotency-Key")
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxAnonymousBytes+1))
	if err != nil {
		return "", fault.New(fault.Unreadable, "unreadable_body", "the body cannot be read: "+err.Error())
	} else if len(body) > maxAnonymousBytes {
		return "", fault.New(fault.TooLarge, "body_too_large", "without a key, the body may have at most 64 KiB")
	}
	var wanted NewLink
	var fields map[string]jsontext.Value
	if err := decode(body, &wanted); err != nil {
		return "", err
	}
	if err := decode(body, &fields); err != nil {
		return "", err
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if field != "url" {
			return "", needsKey(fmt.Sprintf("the field %q", text.Excerpt(field))).On(field)
		}
	}
	if !wanted.URL.orAbsent().Given {
		return "", required("url")
	}
	return wanted.URL.value, nil
}

func needsKey(what string) *fault.Error {
	return fault.New(fault.Forbidden, "needs_key", what+" needs an API key; without one, send only url")
}
