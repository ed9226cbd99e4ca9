package destination

import (
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// Canonical returns the form in which cleaned URLs are compared for reuse: scheme and web host in lower case, no
// default port, "/" for an empty path, and unreserved characters unescaped. Stored digests and hashed codes are
// made from it, so its output must never change.
func Canonical(cleaned string) string {
	scheme, rest, found := cutScheme(cleaned)
	if !found {
		return cleaned
	}
	canonical := append(append(make([]byte, 0, len(cleaned)+1), scheme...), ':')
	if afterSlashes, found := strings.CutPrefix(rest, "//"); found && isWeb(scheme) {
		var written string
		written, rest = cutAuthority(afterSlashes)
		host, port := cutPort(written)
		canonical = append(append(canonical, "//"...), strings.ToLower(host)...)
		for len(port) > 1 && port[0] == '0' {
			port = port[1:]
		}
		if port != "" && port != defaultPort(scheme) {
			canonical = append(append(canonical, ':'), port...)
		}
		if !strings.HasPrefix(rest, "/") {
			canonical = append(canonical, '/')
		}
	}
	return string(appendUnreservedDecoded(canonical, rest))
}

func appendUnreservedDecoded(dst []byte, text string) []byte {
	// Decoding just behind a stray % could forge an escape: %%32F is not %2F.
	safeFrom := 0
	for i := 0; i < len(text); i++ {
		c, escaped := escapeAt(text, i)
		if escaped && isUnreserved(c) && i >= safeFrom {
			dst = append(dst, c)
			i += 2
			continue
		}
		if text[i] == '%' && !escaped {
			safeFrom = i + 3
		}
		dst = append(dst, text[i])
	}
	return dst
}

// Locate says what a browser would request for a cleaned http or https URL: the host as in Destination.Host, the
// port unless it is the default, and the percent-encoded path with its leading slash and its dot segments resolved.
func Locate(cleaned string) (host, port, path string, ok bool) {
	host, port, tail, ok := cutSite(cleaned)
	if !ok {
		return "", "", "", false
	}
	if end := strings.IndexAny(tail, "?#"); end >= 0 {
		tail = tail[:end]
	}
	// The host is already known, and the whatwg package refuses some that browsers accept.
	parsed, err := whatwg.Parse("http://host" + tail)
	if err != nil {
		return "", "", "", false
	}
	// The URL Standard added ^ to the escaped characters after the whatwg package was written.
	return host, port, strings.ReplaceAll(parsed.Pathname(), "^", "%5E"), true
}

// Site is Locate without the path, which costs far more to find.
func Site(cleaned string) (host, port string, ok bool) {
	host, port, _, ok = cutSite(cleaned)
	return host, port, ok
}

func cutSite(cleaned string) (host, port, tail string, ok bool) {
	scheme, rest, _ := cutScheme(cleaned)
	afterSlashes, found := strings.CutPrefix(rest, "//")
	if !found || scheme != "http" && scheme != "https" {
		return "", "", "", false
	}
	written, tail := cutAuthority(afterSlashes)
	site, err := parseAuthority(written)
	if err != nil {
		return "", "", "", false
	}
	if site.port != defaultPort(scheme) {
		port = site.port
	}
	return site.host, port, tail, true
}
