package destination

import (
	"net/url"
	"strings"
)

// Parameter returns the first value of a parameter in a URL's query, decoded, and whether it is there.
func Parameter(target, name string) (string, bool) {
	beforeFragment, _, _ := strings.Cut(target, "#")
	_, query, _ := strings.Cut(beforeFragment, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if sameKey(pair, name) {
			_, value, _ := strings.Cut(pair, "=")
			if decoded, err := url.QueryUnescape(value); err == nil {
				value = decoded
			}
			return strings.ToValidUTF8(value, "\uFFFD"), true
		}
	}
	return "", false
}

// WithParameter sets a parameter in its place, or at the end of the query, and removes it if the value is empty.
// Every other byte stays, and so does a pair that already has the value.
func WithParameter(target, name, value string) string {
	if old, found := Parameter(target, name); old == value && found == (value != "") {
		return target
	}
	beforeFragment, _, _ := strings.Cut(target, "#")
	page, query, _ := strings.Cut(beforeFragment, "?")
	var pairs []string
	pending, pair := value != "", name+"="+strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	for old := range strings.SplitSeq(query, "&") {
		if !sameKey(old, name) {
			pairs = append(pairs, old)
		} else if pending {
			pairs, pending = append(pairs, pair), false
		}
	}
	if query = strings.Join(pairs, "&"); pending {
		if query != "" && !strings.HasSuffix(query, "&") {
			query += "&"
		}
		query += pair
	}
	if query != "" {
		page += "?" + query
	}
	return page + target[len(beforeFragment):]
}
