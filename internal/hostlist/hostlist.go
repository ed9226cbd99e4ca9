// Package hostlist reads URLs that name several hosts, such as postgres://user@one:5432,two/db.
package hostlist

import (
	"errors"
	"net/url"
	"strings"
)

// ErrNotURL quotes nothing, since any part of a mistyped URL may be its password.
var ErrNotURL = errors.New("its address is not a URL")

// Split returns one URL for each host, alike in all else. url.Parse alone refuses a list with an IPv6 address, or
// with a port for only some hosts.
func Split(text string) (addresses []*url.URL, err error) {
	start, end := len(text), len(text)
	if colon := strings.IndexByte(text, ':'); colon >= 0 && strings.HasPrefix(text[colon:], "://") {
		start = colon + len("://")
		if length := strings.IndexAny(text[start:], "/?#"); length >= 0 {
			end = start + length
		}
		start += strings.LastIndexByte(text[start:end], '@') + 1
	}
	for host := range strings.SplitSeq(text[start:end], ",") {
		address, err := url.Parse(text[:start] + host + text[end:])
		if err != nil {
			return nil, ErrNotURL
		}
		addresses = append(addresses, address)
	}
	return addresses, nil
}

// Name is the URL without its user and parameters, and so without a password.
func Name(addresses []*url.URL) string {
	hosts := make([]string, len(addresses))
	for i, address := range addresses {
		hosts[i] = address.Host
	}
	return addresses[0].Scheme + "://" + strings.Join(hosts, ",") + addresses[0].Path
}
