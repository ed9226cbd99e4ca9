package blocklist

import "strings"

// key stands for a host or a prefix, in 8 bytes. It is FNV-1a, which gives the key of every start of a text in one
// pass. With a million entries, about one look-up in 10^13 finds a key by chance. Saved feeds hold keys, so a change
// here needs a new savedHeading.
type key uint64

// The seeds keep the kinds of key apart.
const (
	hostSeed key = 14695981039346656037 + iota<<32
	prefixSeed
	// markSeed is for a host that has prefixes.
	markSeed
)

func (k key) withByte(c byte) key { return (k ^ key(c)) * 1099511628211 }

func (k key) with(text string) key {
	for i := range len(text) {
		k = k.withByte(text[i])
	}
	return k
}

func markOf(prefix string) key {
	host, _, _ := strings.Cut(prefix, "/")
	return markSeed.with(host)
}

// findHost returns the host, or the nearest domain above it, whose key is held.
func findHost(host string, holds func(key) bool) (string, bool) {
	for more := host != ""; more; _, host, more = strings.Cut(host, ".") {
		if holds(hostSeed.with(host)) {
			return host, true
		}
		if isAddress(host) {
			break
		}
	}
	return "", false
}

// findPrefix returns the shortest start of a page whose key is held. With whole, it must not end inside a word.
func findPrefix(page string, whole bool, holds func(key) bool) (string, bool) {
	k := prefixSeed
	for i := range min(len(page), maxPrefixBytes) {
		k = k.withByte(page[i])
		atBreak := i+1 == min(len(page), maxPrefixBytes) || page[i] == '/' || strings.IndexByte("/?&;", page[i+1]) >= 0
		if (atBreak || !whole) && holds(k) {
			return page[:i+1], true
		}
	}
	return "", false
}
