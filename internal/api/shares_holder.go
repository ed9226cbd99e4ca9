package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/share"
)

// SharedPrefix starts the paths that a shared page reads.
const SharedPrefix = "/-/shared"

// sharedCover is Cover in dashboard/src/analytics/SharedPage.tsx.
type sharedCover struct {
	Name      string     `json:"name"`
	Space     string     `json:"space"`
	LinkID    int64      `json:"link_id,omitzero"`
	Code      string     `json:"code,omitzero"`
	Tag       string     `json:"tag,omitzero"`
	ExpiresAt *time.Time `json:"expires_at"`
}

type holderKey struct{}

// Shared serves the holders of shares. It has routes of its own, so a token reaches no operation, and no key works here.
func (a *API) Shared() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/", NotFound)
	routes := humago.NewWithPrefix(mux, SharedPrefix, huma.Config{
		OpenAPI: &huma.OpenAPI{}, DefaultFormat: "application/json", RejectUnknownQueryParameters: true, Formats: formats,
	})
	routeShared(a, routes, "/cover", func(ctx context.Context, h share.Holder, _ *none) (sharedCover, error) {
		c, err := a.Shares.Cover(ctx, h)
		return sharedCover{Name: c.Name, Space: c.Space, LinkID: c.LinkID, Code: c.Code, Tag: c.Tag, ExpiresAt: timeOrNull(c.ExpiresAt)}, err
	})
	routeShared(a, routes, "/stats", func(ctx context.Context, h share.Holder, q *statsQuery) (Stats, error) {
		question, err := q.question()
		if err != nil {
			return Stats{}, err
		}
		answer, err := a.Shares.Report(ctx, h, question)
		return statsOf(&answer), err
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Cache-Control"] = noStore
		w.Header()["X-Content-Type-Options"] = noSniff
		if _, err := parseQuery(r.URL.RawQuery); err != nil {
			a.Refuse(w, err)
			return
		}
		holder := share.Holder{Token: access.BearerKey(r.Header.Get("Authorization")), From: a.Trust.AddressOf(r)}
		mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), holderKey{}, holder)))
	})
}

func routeShared[P, R any](a *API, routes huma.API, path string, handle func(context.Context, share.Holder, *P) (R, error)) {
	huma.Get(routes, path, func(ctx context.Context, params *P) (*reply[R], error) {
		answer, err := handle(ctx, ctx.Value(holderKey{}).(share.Holder), params)
		if err != nil {
			return nil, a.problem(ctx, err)
		}
		return &reply[R]{Status: http.StatusOK, Body: answer}, nil
	})
}
