// Package redirect answers visitors. For a cached link it takes no global lock and allocates nothing.
package redirect

import (
	"bytes"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/cache"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/proxy"
	"github.com/jaunt/jaunt/internal/rarely"
)

// scratchBytes holds an ordinary path and its cache key. Longer ones allocate.
const scratchBytes = 512

var redirectHeader = []listener.Field{{Name: "Cache-Control", Value: "no-store"}}

type Handler struct {
	Domains   *domain.Directory
	Routes    *cache.Routes
	Standings *cache.Standings
	// CatchUp is nil on a single node.
	CatchUp change.CatchUp
	Clicks  *click.Pipeline
	Trust   *proxy.Trust
	Log     *slog.Logger

	missLog
	outageWarning, proxyWarning rarely.Gate
}

// Wants reports whether a raw path asks for a code rather than for one of Jaunt's own pages.
func (h *Handler) Wants(rawPath []byte) bool {
	if len(rawPath) == 0 || rawPath[0] != '/' {
		return false
	}
	path := rawPath[1:]
	if bytes.IndexByte(path, '%') >= 0 {
		var space [128]byte
		if decoded, valid := code.AppendDecoded(space[:0], path); valid {
			path = decoded
		}
	}
	return !code.Reserved(path) && !code.Reserved(withoutPrefix(path, h.Domains.Default()))
}

// withoutPrefix serves proxies that pass the base path on, as well as those that strip it.
func withoutPrefix(path []byte, home *domain.Domain) []byte {
	if size := len(home.Prefix); len(path) >= size && string(path[:size]) == home.Prefix {
		return path[size:]
	}
	return path
}

func (h *Handler) Answer(req *listener.Request, resp *listener.Response) {
	req.Scratch = slices.Grow(req.Scratch[:0], scratchBytes)
	decoded, valid := code.AppendDecoded(req.Scratch, req.Path[1:])
	home, route, err := h.findLatest(req, decoded)
	path := withoutPrefix(decoded, home)
	var banned, reclaimed bool
	if route != nil {
		banned, reclaimed = h.Standings.Of(route.SpaceID)
	}
	switch {
	case err != nil:
		if h.outageWarning.Open(req.Now, 10*time.Second) {
			h.Log.Error("cannot look up links that are not cached", "error", err)
		}
		unavailablePage.answer(resp)
	case route == nil && valid && (len(path) == 0 || string(path)+"/" == home.Prefix):
		h.noteMiss(req, home, nil)
		answerAtRoot(home, resp)
	case route == nil:
		h.noteMiss(req, home, req.Path[1:])
		answerNotFound(home, resp)
	case route.Deleted, reclaimed:
		deletedPage.answer(resp)
	case banned:
		bannedPage.answer(resp)
	case route.Expired(req.Now):
		answerExpired(home, resp)
	default:
		resp.Status, resp.Header = http.StatusFound, redirectHeader
		if route.ForwardQuery {
			resp.Location = destination.AppendForwarded(resp.Location, route.URL, req.Query)
		} else {
			resp.Location = append(resp.Location, route.URL...)
		}
		if !req.Head && !req.Prefetch {
			h.count(req, home, route, resp.Location)
		}
	}
}

// findLatest believes that a code is absent, and so may stand for a similar one, only after hearing from the other
// nodes. If they cannot be heard, a similar link that is cached still redirects.
func (h *Handler) findLatest(req *listener.Request, decoded []byte) (*domain.Domain, *link.Route, error) {
	for heard := h.CatchUp == nil; ; heard = true {
		// The domain may be as new as the code.
		home := h.Domains.Serving(req.Host)
		path := withoutPrefix(decoded, home)
		at := cache.Lookup{DomainID: home.ID, Now: req.Now, Stripe: req.Stripe, Scratch: path[len(path):]}
		route, err := h.find(&at, path)
		if heard || err != nil || len(path) == 0 || route != nil && route.Code == string(path) && !route.Deleted {
			return home, route, err
		}
		if err := h.CatchUp(); err != nil && route == nil {
			return home, nil, err
		}
	}
}

// find looks for the code as it stands, then without what prose leaves on its end, then in any case.
func (h *Handler) find(at *cache.Lookup, path []byte) (*link.Route, error) {
	whole, err := h.alike(at, path)
	if route := link.Exact(whole, path); route != nil || err != nil {
		return route, err
	}
	var trimmed []link.Route
	if shorter := code.TrimTrailing(path); len(shorter) < len(path) {
		trimmed, err = h.alike(at, shorter)
		if route := link.Exact(trimmed, shorter); route != nil || err != nil {
			return route, err
		}
	}
	if slices.ContainsFunc(whole, func(r link.Route) bool { return r.Custom }) {
		return link.OnlyCustom(whole), nil
	}
	return link.OnlyCustom(trimmed), nil
}

func (h *Handler) alike(at *cache.Lookup, text []byte) ([]link.Route, error) {
	// No code is like that, and some engines would fail the query.
	if len(text) == 0 || len(text) > code.MaxBytes || bytes.IndexByte(text, 0) >= 0 {
		return nil, nil
	}
	return h.Routes.Find(at, text)
}

func (h *Handler) count(req *listener.Request, home *domain.Domain, route *link.Route, location []byte) {
	address, ignored := h.Trust.Visitor(req.Peer, proxy.Headers{
		ForwardedFor: req.ForwardedFor, Forwarded: req.Forwarded, RealIP: req.RealIP, CloudflareIP: req.CloudflareIP,
	})
	if ignored && h.proxyWarning.Open(req.Now, time.Hour) {
		h.Log.Warn("forwarding headers came from an address that is not a trusted proxy, and were ignored; " +
			"if Jaunt is behind a proxy, name it in trusted-proxies, or all visitors will count as one")
	}
	h.Clicks.Record(req.Stripe, &click.Visit{
		At: req.Now, LinkID: route.LinkID, SpaceID: route.SpaceID, DomainID: home.ID, Address: address,
		UserAgent: req.UserAgent, Referrer: req.Referer, AcceptLanguage: req.AcceptLanguage,
		Campaign: destination.AppendCampaign(req.Scratch, location), Source: route.Source,
	})
}
