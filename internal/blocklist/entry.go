// Package blocklist decides which destinations links may not lead to. Administrators' entries are in the store, and
// every node holds them in memory. Feeds are settings of a node, which fetches them itself.
package blocklist

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	maxPrefixBytes = 2048
	maxPattern     = 1024
	maxReason      = 1024
	// Patterns are tried one by one.
	maxPatterns = 1000
)

// Kind and Action are stored, so their texts never change.
type (
	Kind   string
	Action string
)

const (
	Host    Kind = "host"
	Prefix  Kind = "prefix"
	Pattern Kind = "pattern"

	Block Action = "block"
	Allow Action = "allow"
)

// Rule is what an entry does. Value is a host, a host with the start of a path and query, or a regular expression.
type Rule struct {
	Action Action `json:"action"`
	Kind   Kind   `json:"kind"`
	Value  string `json:"value"`
}

// Digest is the key under which a rule is stored, so it must never change.
func (r Rule) Digest() string {
	sum := sha256.Sum256([]byte(string(r.Action) + " " + string(r.Kind) + " " + r.Value))
	return hex.EncodeToString(sum[:16])
}

type Entry struct {
	ID int64 `json:"id"`
	Rule
	Reason    string    `json:"reason"`
	Creator   int64     `json:"creator"`
	CreatedAt time.Time `json:"created_at"`
}

// Draft has one of Host, Prefix and Pattern. An empty Action is Block.
type Draft struct {
	Host, Prefix, Pattern, Reason string
	Action                        Action
}

func (d *Draft) rule() (r Rule, err error) {
	switch r.Action = d.Action; r.Action {
	case "":
		r.Action = Block
	case Block, Allow:
	default:
		return r, fault.Field("action", fmt.Sprintf("action must be block or allow, not %q", text.Excerpt(string(d.Action))))
	}
	if err := text.Line("reason", d.Reason, maxReason); err != nil {
		return r, err
	}
	switch {
	case d.Host != "" && d.Prefix+d.Pattern == "":
		r.Kind = Host
		r.Value, err = cleanHost(d.Host)
	case d.Prefix != "" && d.Host+d.Pattern == "":
		r.Kind = Prefix
		if r.Value, err = cleanPrefix(d.Prefix); len(r.Value) > maxPrefixBytes {
			err = fault.Field("prefix", fmt.Sprintf("the prefix is longer than the limit of %d bytes after escaping", maxPrefixBytes))
		}
	case d.Pattern != "" && d.Host+d.Prefix == "":
		r.Kind, r.Value = Pattern, d.Pattern
		_, err = compile(d.Pattern)
	default:
		err = fault.Field("host", "an entry needs exactly one of host, prefix and pattern")
	}
	return r, err
}

// cleanHost also takes *.example.com and .example.com, which say what any host entry means.
func cleanHost(written string) (string, error) {
	host := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(written), "*"), ".")
	if strings.ContainsAny(host, "/?#") {
		return "", fault.Field("host", fmt.Sprintf("%q is not a host, such as bad.example; for a URL, use prefix", text.Excerpt(written)))
	}
	if strings.Count(host, ":") > 1 && host[0] != '[' {
		host = "[" + host + "]"
	}
	cleaned, err := destination.Clean("http://" + host)
	if err != nil {
		return "", fault.Field("host", fmt.Sprintf("%q is not a host: %v", text.Excerpt(written), err))
	}
	if strings.Contains(written, "*") && !strings.HasPrefix(strings.TrimSpace(written), "*.") || strings.ContainsFunc(cleaned.Host, isNotInHosts) {
		return "", fault.Field("host", fmt.Sprintf("%q is not a host, such as bad.example; for wildcards, use pattern", text.Excerpt(written)))
	}
	return destination.PlaceOf(cleaned.URL).Host, nil
}

func isNotInHosts(r rune) bool {
	return (r < 'a' || r > 'z') && (r < '0' || r > '9') && !strings.ContainsRune("-._:", r)
}

func cleanPrefix(written string) (string, error) {
	url := strings.TrimSpace(written)
	if scheme, _, found := strings.Cut(url, "://"); !found || strings.ContainsAny(scheme, "/?") {
		url = "http://" + url
	}
	cleaned, err := destination.Clean(url)
	if err != nil {
		return "", fault.Field("prefix", fmt.Sprintf("%q is not the start of a URL, such as https://example.com/bad/: %v", text.Excerpt(written), err))
	}
	place := destination.PlaceOf(cleaned.URL)
	if !place.Web || place.Fragment != "" {
		return "", fault.Field("prefix", "a prefix starts a web URL and has no #; for anything else, use pattern")
	}
	return bracketed(place.Host) + place.Path + place.Query, nil
}

func bracketed(host string) string {
	if strings.Contains(host, ":") {
		return "[" + host + "]"
	}
	return host
}

// isAddress takes a clean host. No name ends in a number, so names are spared the parser.
func isAddress(host string) bool {
	if last := host[len(host)-1]; last > '9' && !strings.Contains(host, ":") {
		return false
	}
	_, err := netip.ParseAddr(host)
	return err == nil
}
