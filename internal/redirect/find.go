package redirect

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/jaunt/jaunt/internal/cache"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/link"
)

// findLatest believes that a code is absent, and so may stand for a similar one, only after hearing from the other
// nodes. If they cannot be heard, a similar link that is cached still redirects.
func (h *Handler) findLatest(v *visit, decoded []byte) (err error) {
	for heard := h.CatchUp == nil; ; heard = true {
		// The domain may be as new as the code.
		v.home, v.restOfPath = h.Domains.Serving(v.Host), ""
		path := withoutPrefix(decoded, v.home)
		at := cache.Lookup{DomainID: v.home.ID, Now: v.Now, Stripe: v.Stripe, Scratch: path[len(path):]}
		v.route, err = h.find(&at, path)
		exact := v.route != nil && v.route.Code == string(path) && !v.route.Deleted
		if v.route == nil && err == nil && bytes.IndexByte(v.Path[1:], '/') >= 0 {
			err = h.findForwarding(v, &at)
		}
		if heard || err != nil || exact || len(v.Path) == 1 {
			return err
		}
		if err := h.CatchUp(); err != nil && v.route == nil {
			return err
		}
	}
}

// fetch is for a code that may be too new to have arrived from another region, even if a similar one is known here.
func (h *Handler) fetch(v *visit, decoded []byte) bool {
	path := withoutPrefix(decoded, v.home)
	if v.route != nil && (v.restOfPath != "" || v.route.Code == string(path)) {
		return false
	}
	if len(bytes.TrimRight(path, "-_")) == len(path) {
		// No code ends in what this takes off then.
		path = code.TrimTrailing(path)
	}
	if v.route != nil && v.route.Code == string(path) {
		return false
	}
	return isPossible(path) && utf8.Valid(path) && h.AskRegions(v.home.ID, string(path), h.addressOf(v.Request))
}

// isPossible is false for what no code is like, and on which some engines would fail a query.
func isPossible(text []byte) bool {
	return len(text) > 0 && len(text) <= code.MaxBytes && bytes.IndexByte(text, 0) < 0
}

// findForwarding looks for the longest start of the path that is a link which forwards the rest.
func (h *Handler) findForwarding(v *visit, at *cache.Lookup) error {
	raw := string(v.Path[1:])
	for prefix := range link.Prefixes(raw) {
		decoded, _ := code.AppendDecoded(nil, []byte(prefix))
		if strings.HasPrefix(v.home.Prefix, string(decoded)+"/") && strings.HasPrefix(raw, v.home.Prefix) {
			return nil
		}
		decoded = withoutPrefix(decoded, v.home)
		alike, err := h.alike(at, decoded)
		if err != nil {
			return err
		}
		route := link.Exact(alike, decoded)
		if route == nil {
			route = link.OnlyCustom(alike)
		}
		if route == nil || !route.ForwardPath {
			continue
		}
		if rest := raw[len(prefix):]; !destination.ClimbsOut(rest) {
			v.route, v.restOfPath = route, rest
		}
		return nil
	}
	return nil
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
	for i := range whole {
		if whole[i].Custom {
			return link.OnlyCustom(whole), nil
		}
	}
	return link.OnlyCustom(trimmed), nil
}

func (h *Handler) alike(at *cache.Lookup, text []byte) ([]link.Route, error) {
	if !isPossible(text) {
		return nil, nil
	}
	return h.Routes.Find(at, text)
}
