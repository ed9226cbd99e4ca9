// Package yourls answers as YOURLS's yourls-api.php does. It only translates: rules and permissions live in the services.
package yourls

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"strconv"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/door"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/observe"
	"github.com/jaunt/jaunt/internal/proxy"
	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/throttle"
	"github.com/jaunt/jaunt/internal/yourlstoken"
)

const (
	Path = "/yourls-api.php"
	// Clients choose their calls by these, so they are those of the YOURLS that is imitated.
	version, databaseVersion = "1.10.4", "507"
)

type Handler struct {
	Links    *link.Service
	Rankings *link.Rankings
	Tokens   *yourlstoken.Service
	Door     *door.Door
	Trust    *proxy.Trust
	Log      *slog.Logger

	outages rarely.Gate
}

// call is an authenticated request.
type call struct {
	context.Context
	*Handler
	caller access.Caller
	params parameters
	// home is the domain that was called, and so that of a bare keyword.
	home *domain.Domain
}

var actions = map[string]func(*call) answer{
	"shorturl": shorten, "expand": expand, "url-stats": linkStats, "stats": stats, "db-stats": totalStats, "version": versions,
	"delete": remove, "update": update, "change_keyword": changeKeyword, "geturl": keywordOf,
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	params, err := readParameters(r)
	out, usable := outputFor(params)
	var a answer
	switch {
	case !usable:
		a = answer{status: http.StatusBadRequest, fields: fields(str("errorCode", "400"), str("error", "Invalid callback parameter"))}
	case r.Method != http.MethodGet && r.Method != http.MethodPost:
		w.Header().Set("Allow", "GET, POST")
		a = plainRefusal(http.StatusMethodNotAllowed, "this path takes only GET, POST")
	case err != nil:
		a = h.refusal(r.Context(), err)
	default:
		a = h.act(w, r, params)
	}
	if err := out.write(w, &a); err != nil {
		_ = h.explain(r.Context(), err)
		// The status has gone out, so only a broken connection keeps a part from passing for the whole.
		panic(http.ErrAbortHandler)
	}
}

func (h *Handler) act(w http.ResponseWriter, r *http.Request, params parameters) answer {
	from := h.Trust.AddressOf(r)
	caller, err := h.identify(r.Context(), from, params)
	if fault.Is(err, fault.Unauthenticated) {
		return notLoggedIn(params, err)
	} else if err != nil {
		return h.refusal(r.Context(), err)
	}
	rate, err := h.Door.Admit(r.Context(), from, caller)
	if rate.Limit != 0 {
		w.Header()["RateLimit-Limit"] = []string{strconv.FormatInt(rate.Limit, 10)}
		w.Header()["RateLimit-Remaining"] = []string{strconv.FormatInt(rate.Remaining, 10)}
		w.Header()["RateLimit-Reset"] = []string{strconv.FormatInt(throttle.Seconds(rate.Reset), 10)}
	}
	if err != nil {
		return h.refusal(r.Context(), err)
	}
	action, known := actions[params["action"]]
	if !known {
		return plainRefusal(http.StatusBadRequest, `Unknown or missing "action" parameter`)
	}
	return action(&call{Context: r.Context(), Handler: h, caller: caller, params: params, home: h.Links.Domains.Serving([]byte(r.Host))})
}

var errNoProof = fault.New(fault.Unauthenticated, "missing_key", "send a Jaunt key or a registered YOURLS token as signature")

// identify never looks at cookies: any page can make a browser call this path, and read the answer as JSONP.
func (h *Handler) identify(ctx context.Context, from netip.Addr, params parameters) (_ access.Caller, err error) {
	secret := params["signature"]
	timed := secret != "" && params.has("timestamp")
	if secret == "" {
		secret = params["password"]
	}
	hash := apikey.Hash(secret)
	switch {
	case secret == "":
		err = errNoProof
	case timed:
		hash, err = h.Tokens.KeyHashOfTimed(ctx, from, yourlstoken.Timed{Signature: secret, Timestamp: params["timestamp"], Hash: params["hash"]})
	case yourlstoken.LooksLikeToken(secret) && hash != h.Door.AdminKeyHash:
		hash, err = h.Tokens.KeyHashOf(ctx, from, secret)
	}
	if err != nil {
		return access.Caller{}, err
	}
	return h.Door.Authenticate(ctx, from, hash)
}

// notLoggedIn keeps the messages that clients match, and adds the cause beside them.
func notLoggedIn(params parameters, err error) answer {
	message, detail := "Please log in", fault.From(err).Detail
	if params.has("username") || params.has("password") {
		message = "Invalid username or password"
		if params["signature"] == "" {
			detail += "; password takes a Jaunt key or a registered YOURLS token, never an account's password"
		}
	}
	return answer{
		status: http.StatusForbidden, simple: message, alwaysCallback: true,
		fields: fields(str("message", message), str("errorCode", "403"), str("detail", detail)),
	}
}

// explain logs an error if it is the server's. Nothing of the request goes with it, since that holds the signature.
func (h *Handler) explain(ctx context.Context, err error) *fault.Error {
	known := fault.From(err)
	observe.Refuse(ctx, known.Code)
	if known.Kind == fault.Internal && !errors.Is(err, context.Canceled) {
		h.Log.ErrorContext(ctx, "a YOURLS request failed", "error", err)
	} else if known.Kind == fault.Unavailable && h.outages.Open(time.Now(), 10*time.Second) {
		h.Log.ErrorContext(ctx, "YOURLS requests are being refused", "code", known.Code, "error", err)
	}
	return known
}

func (h *Handler) refusal(ctx context.Context, err error) answer {
	known := h.explain(ctx, err)
	a := plainRefusal(statusOf(known), known.Detail)
	a.retryAfter = known.RetryAfter()
	return a
}

func plainRefusal(status int, message string) answer {
	return answer{status: status, simple: message, fields: fields(str("errorCode", strconv.Itoa(status)), str("message", message))}
}

func statusOf(known *fault.Error) int {
	if known.Kind == fault.Invalid || known.Kind == fault.Conflict {
		return http.StatusBadRequest
	}
	return known.Kind.Status()
}

func versions(c *call) answer {
	a := answer{status: http.StatusOK, simple: version, fields: fields(str("version", version))}
	if c.params["db"] == "1" {
		a.fields = append(a.fields, str("db_version", databaseVersion))
	}
	return a
}
