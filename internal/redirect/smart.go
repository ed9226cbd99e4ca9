package redirect

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/agent"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/qr"
	"github.com/jaunt/jaunt/internal/signin"
)

// browserSeconds is how long a browser may keep a permanent redirect, which it would otherwise do for ever.
const browserSeconds = 90

func (h *Handler) answerSmart(v *visit, resp *listener.Response) {
	smart := v.route.Smart
	if smart.Guarded() && !h.admit(v, resp) {
		return
	}
	choice := h.locate(v, resp)
	if v.isWarned() {
		answerWarning(v, resp)
		return
	}
	if smart.Preview != (link.Preview{}) && v.posted == nil && !smart.Guarded() && h.isPreviewer(v) {
		h.count(v, resp.Location, choice.Variant)
		previewPage(v, takeLocation(resp)).answer(resp)
		return
	}
	resp.Status, resp.Header = smart.HTTPStatus(), cacheHeader(v.route, v.Now)
	if v.posted != nil && (smart.Guarded() || strings.HasPrefix(v.posted.PostForm.Get("key"), signin.PassPrefix)) {
		// Any other status could make the browser send the password, or a pass, on.
		resp.Status = http.StatusSeeOther
	}
	h.count(v, resp.Location, choice.Variant)
}

func (h *Handler) isBot(v *visit) bool { return h.Audience.Agents.Classify(v.UserAgent).Bot }

func (h *Handler) isPreviewer(v *visit) bool { return h.isBot(v) && agent.IsPreviewer(v.UserAgent) }

// locate sets the visitor's Location.
func (h *Handler) locate(v *visit, resp *listener.Response) link.Choice {
	query, _ := qr.CutScanMarker(v.Query)
	choice := link.Choice{URL: v.route.URL}
	if smart := v.route.Smart; smart != nil && smart.Varies() {
		choice = v.route.Choose(new(h.Audience.Visitor(&link.Request{
			Address: h.addressOf(v.Request), UserAgent: v.UserAgent, AcceptLanguage: v.AcceptLanguage, Referrer: v.Referer,
			Query: v.Query, At: v.Now,
		})))
	}
	resp.Location = v.route.AppendLocation(resp.Location, choice.URL, v.restOfPath, query)
	return choice
}

// takeLocation is for a page that shows the Location instead of sending it.
func takeLocation(resp *listener.Response) (location string) {
	location, resp.Location = string(resp.Location), resp.Location[:0]
	return location
}

// cacheHeader lets nobody keep a redirect beyond the link's expiry.
func cacheHeader(route *link.Route, now time.Time) []listener.Field {
	smart := route.Smart
	permanent := smart.HTTPStatus() == http.StatusMovedPermanently || smart.HTTPStatus() == http.StatusPermanentRedirect
	if !permanent && smart.CDNSeconds == 0 {
		return neverStored
	}
	cdn, browser := smart.CDNSeconds, int64(browserSeconds)
	if route.ExpiresAt != 0 {
		left := (route.ExpiresAt - now.UnixMicro()) / 1e6
		cdn, browser = min(cdn, left), min(browser, left)
	}
	value := fmt.Sprintf("private, max-age=%d", browser)
	switch {
	case smart.Guarded() || smart.Varies():
		// Another region may have set cdn_seconds meanwhile.
		value = "no-store, max-age=0"
	case smart.CDNSeconds > 0:
		value = fmt.Sprintf("public, max-age=%d, s-maxage=%d", min(browser, cdn), cdn)
	}
	header := []listener.Field{{Name: "Cache-Control", Value: value}}
	if smart.Preview != (link.Preview{}) {
		header = append(header, listener.Field{Name: "Vary", Value: "User-Agent"})
	}
	return header
}

// answerEnded counts no click, even for a fallback.
func (h *Handler) answerEnded(v *visit, status link.Status, resp *listener.Response) {
	if smart := v.route.Smart; smart == nil || smart.ExpiredURL == "" {
		standard := expiredPage
		if status == link.StatusUsedUp {
			standard = usedUpPage
		}
		h.answerWith(v.Request, &v.home.Shown().Expired, standard, resp)
		return
	}
	resp.Status, resp.Header, resp.Location = http.StatusFound, neverStored, append(resp.Location, v.route.Smart.ExpiredURL...)
	if v.isWarned() {
		answerWarning(v, resp)
	} else if v.posted != nil {
		resp.Status = http.StatusSeeOther
	}
}
