package shlink

import (
	"net/http"
	"net/url"
	"strings"
)

type keyPlace int

const (
	keyInHeader keyPlace = iota
	keyInQuery
	noKey
)

type route struct {
	// A * in the pattern stands for a name, which may hold slashes.
	method, pattern string
	key             keyPlace
	serve           func(*call) error
}

// routes has each pattern before any wider one that would also match.
var routes = []route{
	{"GET", "/health", noKey, (*call).health},
	{"GET", "/mercure-info", keyInHeader, (*call).mercureInfo},
	{"GET", "/short-urls", keyInHeader, (*call).listLinks},
	{"POST", "/short-urls", keyInHeader, (*call).createLink},
	{"GET", "/short-urls/shorten", keyInQuery, (*call).shorten},
	{"GET", "/short-urls/*/visits", keyInHeader, (*call).linkVisits},
	{"DELETE", "/short-urls/*/visits", keyInHeader, (*call).deleteLinkVisits},
	{"GET", "/short-urls/*/redirect-rules", keyInHeader, (*call).getRules},
	{"POST", "/short-urls/*/redirect-rules", keyInHeader, (*call).setRules},
	{"PATCH", "/short-urls/*/redirect-rules", keyInHeader, (*call).setRules},
	{"GET", "/short-urls/*", keyInHeader, (*call).getLink},
	{"PATCH", "/short-urls/*", keyInHeader, (*call).editLink},
	{"DELETE", "/short-urls/*", keyInHeader, (*call).deleteLink},
	{"GET", "/visits", keyInHeader, (*call).visitsOverview},
	{"GET", "/visits/non-orphan", keyInHeader, (*call).allVisits},
	{"GET", "/visits/orphan", keyInHeader, (*call).orphanVisits},
	{"DELETE", "/visits/orphan", keyInHeader, (*call).deleteOrphanVisits},
	{"GET", "/tags", keyInHeader, (*call).listTags},
	{"DELETE", "/tags", keyInHeader, (*call).deleteTags},
	{"PUT", "/tags", keyInHeader, (*call).renameTag},
	{"GET", "/tags/stats", keyInHeader, (*call).tagStats},
	{"GET", "/tags/*/visits", keyInHeader, (*call).tagVisits},
	{"GET", "/domains", keyInHeader, (*call).listDomains},
	{"PATCH", "/domains/redirects", keyInHeader, (*call).editRedirects},
	{"GET", "/domains/*/visits", keyInHeader, (*call).domainVisits},
}

func belowVersion(path string) string {
	path = strings.TrimPrefix(path, "/rest")
	if len(path) >= len("/v3") && path[1] == 'v' {
		return path[len("/v3"):]
	}
	return path
}

// match takes an escaped path, so that %2F lets a client name a code that ends like a route.
func (r *route) match(path string) (named string, ok bool) {
	prefix, suffix, open := strings.Cut(r.pattern, "*")
	if !open {
		return "", path == r.pattern
	}
	rest, starts := strings.CutPrefix(path, prefix)
	rest, ends := strings.CutSuffix(rest, suffix)
	named, err := url.PathUnescape(rest)
	return named, starts && ends && err == nil && named != ""
}

func routeFor(method, path string) (_ *route, named string) {
	for i := range routes {
		r := &routes[i]
		// Monitors ask with HEAD. Elsewhere it could make a link.
		if named, ok := r.match(path); ok && (r.method == method || method == http.MethodHead && r.key == noKey) {
			return r, named
		}
	}
	return nil, ""
}

// methodsAt is empty for an unknown path.
func methodsAt(path string) string {
	var methods []string
	var pattern string
	for i := range routes {
		if _, ok := routes[i].match(path); ok && (pattern == "" || pattern == routes[i].pattern) {
			pattern, methods = routes[i].pattern, append(methods, routes[i].method)
		}
	}
	return strings.Join(methods, ",")
}
