package config

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/hostlist"
)

const minSpaceCacheBytes = 1 << 20

// parseDatabase quotes nothing, since any part of a mistyped URL may be its password.
func parseDatabase(text string) (string, error) {
	if text == "" || strings.EqualFold(text, "sqlite") {
		return "", nil
	}
	const forms = "write postgres://user:password@host:port/db or mysql://user:password@host:port/db"
	addresses, err := hostlist.Split(text)
	if err != nil || strings.Contains(text, "#") || hasStrayAt(addresses[0]) {
		return "", errors.New("this is not a URL: " + forms + ", with any of /?#%@ in the password percent-encoded, " +
			"and several hosts as in @one:port,two:port/db")
	}
	switch address := addresses[0]; address.Scheme {
	case "postgres", "postgresql":
		if address.Opaque == "" {
			return address.Scheme + text[len(address.Scheme):], nil
		}
	case "mysql", "mariadb":
		if len(address.Path) > 1 && !slices.ContainsFunc(addresses, func(a *url.URL) bool { return a.Hostname() == "" }) {
			return text, nil
		}
		return "", errors.New("the URL needs a host and a database: " + forms)
	}
	return "", errors.New("the engine is unknown: " + forms)
}

// hasStrayAt finds the sign of a password that was not escaped, or of a second URL.
func hasStrayAt(address *url.URL) bool {
	return strings.Contains(address.Path, "@") || address.User == nil && strings.Contains(address.RawQuery, "@")
}

func parseSpaceCache(text string) (int64, error) {
	if strings.EqualFold(text, "all") {
		return AllSpaces, nil
	}
	size, err := sizeOfAtLeast(minSpaceCacheBytes)(text)
	if err != nil {
		return 0, fmt.Errorf("%w; or write all", err)
	}
	return size, nil
}

func parseOpenSequences(text string) ([]string, error) {
	names := splitList(text)
	return names, access.Patterns(names).Check("the list")
}
