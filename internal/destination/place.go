package destination

import (
	"bytes"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
)

// Place is where a URL leads, spelled one way however the URL spells it.
type Place struct {
	// Scheme is in lower case, and may wrap another, as microsoft-edge:https does. Web says that browsers visit it.
	Scheme string
	Web    bool
	// Host is as in Destination.Host, but an IPv4 address inside an IPv6 one stands alone. An app's URL has one
	// too, if it holds something like a host, since many apps are browsers.
	Host string
	// Port is empty if it is the default.
	Port string
	// Path starts with a slash. Without a Host, it is all that lies between the scheme and the query.
	Path string
	// Query and Fragment start with their "?" and "#", or are empty.
	Query, Fragment string
}

// PlaceOf takes a cleaned URL. Beyond what a browser does, it merges slashes and undoes the escapes that servers
// take for the plain character.
func PlaceOf(cleaned string) Place {
	scheme, rest, _ := cutScheme(cleaned)
	p := Place{Scheme: scheme, Web: isWeb(scheme)}
	for inner, after, wraps := cutScheme(rest); wraps; inner, after, wraps = cutScheme(after) {
		if strings.HasPrefix(after, "//") || isWeb(inner) {
			p.Scheme, scheme, rest = strings.ToLower(cleaned[:len(cleaned)-len(after)-1]), inner, after
		}
	}
	if isWeb(scheme[strings.LastIndexByte(scheme, '-')+1:]) {
		// Browsers take any number of slashes, or none, after a web scheme.
		rest = "//" + strings.TrimLeft(rest, `/\`)
	}
	if at := strings.IndexByte(rest, '#'); at >= 0 {
		rest, p.Fragment = rest[:at], plainEscapes(rest[at:])
	}
	if at := strings.IndexByte(rest, '?'); at >= 0 {
		rest, p.Query = rest[:at], plainEscapes(rest[at:])
	}
	if afterSlashes, found := strings.CutPrefix(rest, "//"); found {
		written, path := cutAuthority(strings.ReplaceAll(afterSlashes, `\`, "/"))
		if site, err := parseAuthority(written[strings.LastIndexByte(written, '@')+1:]); err == nil {
			if p.Host, p.Path = unmapped(site.host), resolvePath(plainEscapes(path)); site.port != defaultPort(scheme) {
				p.Port = site.port
			}
			return p
		}
	}
	p.Path = plainEscapes(rest)
	return p
}

var innerURL = regexp.MustCompile(`(?i)https?:[/\\]*([^&;#\s]+)`)

// Inner returns the web URLs in the query and the fragment of an app's URL, which the app may open.
func (p *Place) Inner() (urls []string) {
	if p.Web {
		return nil
	}
	// PlaceOf has left no broken escape.
	decoded, _ := url.PathUnescape(p.Query + p.Fragment)
	for _, found := range innerURL.FindAllStringSubmatch(decoded, -1) {
		urls = append(urls, "https://"+escape(found[1]))
	}
	return urls
}

func unmapped(host string) string {
	if strings.HasPrefix(host, "::ffff:") {
		if address, err := netip.ParseAddr(host); err == nil && address.Is4In6() {
			return address.Unmap().String()
		}
	}
	return host
}

// plainEscapes decodes every escape of a printable character that separates nothing, and puts the rest in capitals.
func plainEscapes(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c, escaped := escapeAt(text, i)
		switch {
		case escaped && fitsHeader(c) && !strings.ContainsRune(`/\?#%&=+;`, rune(c)):
			plain, i = append(plain, c), i+2
		case escaped:
			plain, i = appendEscape(plain, c), i+2
		case text[i] == '%':
			// Left alone, it could join what is decoded behind it into a new escape.
			plain = appendEscape(plain, '%')
		default:
			plain = append(plain, text[i])
		}
	}
	return string(plain)
}

// resolvePath removes dot segments as browsers do, and only then the empty segments.
func resolvePath(path string) string {
	if path == "" {
		return "/"
	}
	if !strings.Contains(path, "/.") && !strings.Contains(path, "//") {
		return path
	}
	resolved, dots := make([]byte, 0, len(path)), false
	for segment := range strings.SplitSeq(path[1:], "/") {
		if dots = segment == "." || segment == ".."; !dots {
			resolved = append(append(resolved, '/'), segment...)
		} else if segment == ".." {
			resolved = resolved[:max(bytes.LastIndexByte(resolved, '/'), 0)]
		}
	}
	if dots {
		resolved = append(resolved, '/')
	}
	merged := resolved[:1]
	for _, c := range resolved[1:] {
		if c != '/' || merged[len(merged)-1] != '/' {
			merged = append(merged, c)
		}
	}
	return string(merged)
}
