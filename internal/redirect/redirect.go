// Package redirect answers visitors. For a cached plain link it takes no global lock and allocates nothing.
package redirect

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/blocklist"
	"github.com/jaunt/jaunt/internal/cache"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/observe"
	"github.com/jaunt/jaunt/internal/proxy"
	"github.com/jaunt/jaunt/internal/qr"
	"github.com/jaunt/jaunt/internal/rarely"
)

// scratchBytes holds an ordinary path and its cache key. Longer ones allocate.
const scratchBytes = 512

var neverStored = []listener.Field{{Name: "Cache-Control", Value: "no-store"}}

type Handler struct {
	Domains   *domain.Directory
	Routes    *cache.Routes
	Standings *cache.Standings
	Bans      *account.Bans
	Blocklist *blocklist.Lists
	// CatchUp is nil on a single node.
	CatchUp change.CatchUp
	// AskRegions fetches a code from the other regions, and reports whether one had it. It is nil without regions.
	AskRegions func(domainID int64, code string, visitor netip.Addr) bool
	Clicks     *click.Pipeline
	Trust      *proxy.Trust
	Gates      Gates
	Audience   *link.Audience
	Observer   *observe.Observer
	Log        *slog.Logger

	missLog
	guessing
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

// visit is a request, and the link that it asks for.
type visit struct {
	*listener.Request
	home  *domain.Domain
	route *link.Route
	// restOfPath is what follows the code of a link that forwards it.
	restOfPath string
	// peeking says that the code came with a "+", which asks where the link leads.
	peeking bool
	// posted is the request, if its method is neither GET nor HEAD.
	posted *http.Request
	// pass is that of a visitor who has signed in, at a private link.
	pass string
	// blocked says that the operator has stopped the link.
	blocked bool
	// blockedForVisitor says that only what the visitor added to the destination is blocked.
	blockedForVisitor bool
	// outage is why the visit failed, and outageMessage what could not be done.
	outage        error
	outageMessage string
}

func (h *Handler) Answer(req *listener.Request, resp *listener.Response) { h.answer(req, nil, resp) }

func (h *Handler) answer(req *listener.Request, posted *http.Request, resp *listener.Response) {
	v := visit{Request: req, posted: posted}
	defer h.conclude(&v, resp)
	if h.turnAway(req, resp) {
		return
	}
	req.Scratch = slices.Grow(req.Scratch[:0], scratchBytes)
	decoded, valid := code.AppendDecoded(req.Scratch, req.Path[1:])
	err := h.findLatest(&v, decoded)
	if h.AskRegions != nil && err == nil && valid && h.fetch(&v, decoded) {
		err = h.findLatest(&v, decoded)
	}
	path := withoutPrefix(decoded, v.home)
	var banned, reclaimed bool
	if v.route != nil {
		banned, reclaimed = h.Standings.Of(v.route.SpaceID)
	}
	switch {
	case err != nil:
		answerOutage(&v, "cannot look up links that are not cached", err, resp)
	case posted != nil && !takesMethod(v.route, posted.Method):
		if listener.RefuseMethod(resp); v.route == nil {
			h.noteGuess(req)
		}
	case v.route == nil && valid && (len(path) == 0 || string(path)+"/" == v.home.Prefix):
		h.noteMiss(req, v.home, nil)
		h.answerAtRoot(req, v.home, resp)
	case v.route == nil:
		h.noteMiss(req, v.home, req.Path[1:])
		h.noteGuess(req)
		h.answerNotFound(req, v.home, resp)
	case v.route.Deleted, reclaimed:
		deletedPage.answer(req, resp)
	case banned, v.route.Restraint == link.Disabled, h.Bans.Has(v.route.Creator):
		v.blocked = true
		bannedPage.answer(req, resp)
	case h.isBlocked(&v, resp):
		v.blocked = true
		blockedPage.answer(req, resp)
	case v.route.Restraint == link.AwaitsApproval:
		heldPage.answer(req, resp)
	default:
		v.peeking = v.restOfPath == "" && bytes.IndexByte(path, '+') >= 0 && v.route.Code != string(path)
		h.answerLink(&v, resp)
	}
}

func (h *Handler) answerLink(v *visit, resp *listener.Response) {
	switch status := v.route.Status(v.Now); {
	case status == link.Scheduled:
		h.answerNotFound(v.Request, v.home, resp)
	case status == link.StatusPaused:
		h.answerWith(v.Request, &v.home.Shown().NotFound, pausedPage, resp)
	case status.Ended():
		h.answerEnded(v, status, resp)
	case v.peeking:
		h.answerPeek(v, resp)
	case v.route.Smart != nil:
		h.answerSmart(v, resp)
	case v.isWarned():
		h.locate(v, resp)
		answerWarning(v, resp)
	default:
		query, _ := qr.CutScanMarker(v.Query)
		resp.Status, resp.Header = http.StatusFound, neverStored
		resp.Location = v.route.AppendLocation(resp.Location, v.route.URL, "", query)
		h.count(v, resp.Location, "")
	}
}

func answerOutage(v *visit, message string, cause error, resp *listener.Response) {
	v.outage, v.outageMessage = cause, message
	unavailablePage.answer(v.Request, resp)
}

func (h *Handler) addressOf(req *listener.Request) netip.Addr {
	address, ignored := h.Trust.Visitor(req.Peer, proxy.Headers{
		ForwardedFor: req.ForwardedFor, Forwarded: req.Forwarded, RealIP: req.RealIP, CloudflareIP: req.CloudflareIP,
	})
	if ignored && h.proxyWarning.Open(req.Now, time.Hour) {
		h.Log.Warn("forwarding headers came from an address that is not a trusted proxy, and were ignored; " +
			"if Jaunt is behind a proxy, name it in trusted-proxies, or all visitors will count as one")
	}
	return address
}

// count records a click, unless the request only looks ahead.
func (h *Handler) count(v *visit, location []byte, variant string) {
	if v.Head || v.Prefetch {
		return
	}
	source := v.route.Source
	if _, scanned := qr.CutScanMarker(v.Query); scanned {
		source = qr.ScanMarker
	}
	h.Clicks.Record(v.Stripe, &click.Visit{
		At: v.Now, LinkID: v.route.LinkID, SpaceID: v.route.SpaceID, DomainID: v.home.ID, Address: h.addressOf(v.Request),
		UserAgent: v.UserAgent, Referrer: v.Referer, AcceptLanguage: v.AcceptLanguage,
		Campaign: destination.AppendCampaign(v.Scratch, location), Source: source, Variant: variant,
	})
}
