package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/jaunt/jaunt/client"
)

// maxBaseSegments bounds the requests that one short URL can cause.
const maxBaseSegments = 8

// resolve reads a code or a short URL. No code has a colon.
func (r *remote) resolve(ctx context.Context, api *client.Client, argument string) (client.LinkRef, error) {
	if !strings.Contains(argument, "://") {
		return client.LinkRef{Code: argument, Domain: r.domain}, nil
	}
	if r.domain != "" {
		return client.LinkRef{}, usagef("a short URL names its own domain, so leave --domain out")
	}
	host, splits := splitShortURL(argument)
	if len(splits) == 0 {
		return client.LinkRef{}, usagef("%q is not a code or a short URL", argument)
	}
	for _, split := range splits {
		ref := client.LinkRef{Code: split.code, Domain: host}
		link, err := api.Link(ctx, ref)
		if hasStatus(err, http.StatusNotFound) {
			// A deleted "a/" still holds its address, which must not come to mean "a".
			if strings.HasSuffix(ref.Code, "/") {
				if _, err := api.LinkHistory(ref).Page(ctx, "", 1); !hasStatus(err, http.StatusNotFound) {
					return client.LinkRef{}, cmp.Or(err, fmt.Errorf("the link with the short URL %s is deleted", argument))
				}
			}
			continue
		}
		if err != nil {
			return client.LinkRef{}, err
		}
		if own, err := url.Parse(link.ShortURL); err == nil && own.Path == split.base+link.Code {
			return ref, nil
		}
	}
	return client.LinkRef{}, fmt.Errorf("no link has the short URL %s", argument)
}

type pathSplit struct{ base, code string }

// splitShortURL gives each reading of the path. Both the base URL's path and a code may have slashes, and only the
// server knows where one ends. An imported code may end in one, so the exact readings come first, as in a redirect.
func splitShortURL(text string) (host string, splits []pathSplit) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" {
		return "", nil
	}
	splits = splitPath(parsed.Path)
	if trimmed := strings.TrimRight(parsed.Path, "/"); trimmed != parsed.Path {
		splits = append(splits, splitPath(trimmed)...)
	}
	return parsed.Host, splits
}

func splitPath(path string) (splits []pathSplit) {
	for i := 0; i < len(path)-1 && len(splits) <= maxBaseSegments; i++ {
		if path[i] == '/' {
			splits = append(splits, pathSplit{base: path[:i+1], code: path[i+1:]})
		}
	}
	return splits
}
