package config

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

type Bus struct {
	// NATS holds the URLs of one NATS cluster, joined by commas. It is empty if there is none.
	NATS string
}

var busSettings = []setting{
	{name: "nats", list: true, secret: true,
		help: "`LIST` of nats:// or tls:// URLs of a NATS cluster with JetStream, for changes and clicks (default none)",
		set:  into(parseNATS, func(s *Settings) *string { return &s.NATS })},
}

// parseNATS quotes nothing, since any part of a mistyped URL may be its password.
func parseNATS(text string) (string, error) {
	const form = "write nats://user:password@host:port, or tls:// for TLS, with any of /?#%@, in the password percent-encoded"
	entries := splitList(text)
	if text != "" && len(entries) == 0 {
		return "", errors.New("the list has no URL: " + form)
	}
	for i, entry := range entries {
		if flaw := flawOfNATSURL(entry); flaw != "" {
			return "", fmt.Errorf("entry %d %s: %s", i+1, flaw, form)
		}
	}
	return strings.Join(entries, ","), nil
}

func flawOfNATSURL(text string) string {
	address, err := url.Parse(text)
	switch {
	case err != nil || !strings.Contains(text, "://"):
		return "is not a URL"
	case address.Scheme != "nats" && address.Scheme != "tls":
		return "has an unknown scheme"
	// The client would dial this machine instead.
	case address.Hostname() == "":
		return "has no host"
	case strings.ContainsAny(text, "?#") || len(address.Path) > 1:
		return "has more than credentials, a host and a port"
	}
	if port, err := strconv.ParseUint(address.Port(), 10, 16); address.Port() != "" && (err != nil || port == 0) {
		return "has a port that is not from 1 to 65535"
	}
	return ""
}
