// Package shlink serves Shlink's REST API, so that its clients keep working. It only translates: rules and permissions
// live in the services.
package shlink

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/door"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/miss"
	"github.com/jaunt/jaunt/internal/proxy"
	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/stats"
	"github.com/jaunt/jaunt/internal/text"
	"github.com/jaunt/jaunt/internal/throttle"
)

const (
	// level is the version of Shlink whose API this is. Its web client offers features by it.
	level        = "5.1.0"
	keyHeader    = "X-Api-Key"
	keyParameter = "apiKey"
	maxRequestID = 200
)

// Serves reports whether the path is of this API. The three versions are alike.
func Serves(path string) bool {
	rest, below := strings.CutPrefix(path, "/rest/")
	version, _, _ := strings.Cut(rest, "/")
	return below && (rest == "health" || version == "v1" || version == "v2" || version == "v3")
}

type Handler struct {
	Links   *link.Service
	Catalog *link.Catalog
	Stats   *stats.Service
	Domains *domain.Service
	Misses  *miss.Service
	Door    *door.Door
	Trust   *proxy.Trust
	// Ping checks the database.
	Ping func(context.Context) error
	Log  *slog.Logger

	outages rarely.Gate
}

// call is a request on its way through a route.
type call struct {
	context.Context
	*Handler
	w      http.ResponseWriter
	r      *http.Request
	caller access.Caller
	// named is the code, tag or domain in the path.
	named string
	query *input
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header, id := w.Header(), r.Header.Get("X-Request-Id")
	// Shlink echoes more than the server, which has set the header, would take for an ID.
	if id != "" && text.Line("", id, maxRequestID) == nil {
		header.Set("X-Request-Id", id)
	}
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	// Any site may call, since only a key that it sends itself counts, and never a cookie.
	if r.Header.Get("Origin") != "" {
		header.Set("Access-Control-Allow-Origin", "*")
	}
	c := &call{Context: r.Context(), Handler: h, w: w, r: r}
	if err := c.serve(); err != nil {
		c.refuse(err)
	}
}

func (c *call) serve() (err error) {
	path := belowVersion(c.r.URL.EscapedPath())
	if c.r.Method == http.MethodOptions {
		return c.offer(methodsAt(path))
	}
	chosen, named := routeFor(c.r.Method, path)
	if chosen == nil {
		return c.noSuchRoute()
	}
	query, unreadable := url.ParseQuery(c.r.URL.RawQuery)
	if err := c.enter(chosen.key, query); err != nil {
		return err
	}
	if unreadable != nil {
		// The parser's error could quote a part of the key.
		return invalidData("the query cannot be read: it has a semicolon, a broken escape or too many parameters")
	}
	c.named, c.query = named, queryInput(query)
	return chosen.serve(c)
}

func (c *call) offer(methods string) error {
	header := c.w.Header()
	if methods != "" {
		header.Set("Allow", methods)
	}
	if c.r.Header.Get("Origin") != "" {
		if methods == "" {
			methods = "GET,POST,PUT,PATCH,DELETE"
		}
		header.Set("Access-Control-Allow-Methods", methods)
		header.Set("Access-Control-Allow-Headers", strings.Join(c.r.Header.Values("Access-Control-Request-Headers"), ","))
		header.Set("Access-Control-Max-Age", "3600")
	} else if methods == "" {
		return c.noSuchRoute()
	}
	return c.done(nil)
}

func (c *call) enter(place keyPlace, query url.Values) (err error) {
	secret := c.r.Header.Get(keyHeader)
	switch place {
	case noKey:
		return nil
	case keyInQuery:
		secret = query.Get(keyParameter)
	}
	if secret = strings.TrimSpace(secret); secret == "" {
		return missingKey(place)
	}
	from := c.Trust.AddressOf(c.r)
	if c.caller, err = c.Door.Authenticate(c, from, apikey.Hash(secret)); err != nil {
		return err
	}
	rate, err := c.Door.Admit(c, from, c.caller)
	if header := c.w.Header(); rate.Limit > 0 {
		header["RateLimit-Limit"] = []string{strconv.FormatInt(rate.Limit, 10)}
		header["RateLimit-Remaining"] = []string{strconv.FormatInt(rate.Remaining, 10)}
		header["RateLimit-Reset"] = []string{strconv.FormatInt(throttle.Seconds(rate.Reset), 10)}
	}
	return err
}

// A visitor's header, or an input that an error quotes, may not be UTF-8.
var lenient = jsontext.AllowInvalidUTF8(true)

func send[T any](c *call, status int, contentType string, body T) {
	c.w.Header().Set("Content-Type", contentType)
	c.w.WriteHeader(status)
	_ = json.MarshalWrite(c.w, body, lenient) // It fails only when the client is gone.
}

// answer sends the body, unless there is an error.
func answer[T any](c *call, body T, err error) error {
	if err == nil {
		send(c, http.StatusOK, "application/json", body)
	}
	return err
}

// done answers without a body, unless there is an error.
func (c *call) done(err error) error {
	if err == nil {
		c.w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (c *call) health() error {
	type links struct {
		About   string `json:"about"`
		Project string `json:"project"`
	}
	home := c.Links.Domains.Default()
	report := struct {
		Status  string `json:"status"`
		Version string `json:"version"`
		Links   links  `json:"links"`
	}{"pass", level, links{home.ShortURL("-/docs"), home.ShortURL("-/")}}
	ctx, cancel := context.WithTimeout(c, 2*time.Second)
	defer cancel()
	status := http.StatusOK
	if c.Ping(ctx) != nil {
		status, report.Status = http.StatusServiceUnavailable, "fail"
	}
	send(c, status, "application/health+json", report)
	return nil
}

func (c *call) mercureInfo() error {
	return newProblem(http.StatusNotImplemented, "mercure-not-configured", "Mercure integration not configured", "this server has no Mercure hub")
}
