package destination

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzWithParameter(f *testing.F) {
	for _, url := range []string{"example.com", "example.com?", "example.com/?a=%7e&&utm%5Fterm=1&utm_term&b#c?utm_term=2", "app:x?a&"} {
		f.Add(url, "a b&ü")
	}
	f.Fuzz(func(t *testing.T, raw, value string) {
		cleaned, err := Clean(raw)
		if err != nil || value == "" || !utf8.ValidString(value) {
			return
		}
		set := WithParameter(cleaned.URL, "utm_term", value)
		if got, _ := Parameter(set, "utm_term"); got != value {
			t.Fatalf("%s has %q", set, got)
		}
		others := func(url string) string {
			page, fragment, _ := strings.Cut(WithParameter(url, "utm_term", ""), "#")
			return strings.TrimRight(page, "?&") + "#" + fragment
		}
		if others(set) != others(cleaned.URL) {
			t.Errorf("%s became %s", cleaned.URL, set)
		}
	})
}

func FuzzWithPath(f *testing.F) {
	for _, rest := range []string{"a/b", "/evil.example", `\evil.example`, "@evil.example", "#x", "\xff "} {
		f.Add("https://example.com?a#b", rest)
	}
	f.Fuzz(func(t *testing.T, raw, rest string) {
		cleaned, err := Clean(raw)
		if err != nil || len(cleaned.URL)+3*len(rest) >= MaxBytes {
			return
		}
		joined := WithPath(cleaned.URL, "/"+rest)
		if again, err := Clean(joined); err != nil || again.URL != joined || again.Host != cleaned.Host {
			t.Errorf("%s and %q gave %s, on %q, %v", cleaned.URL, rest, joined, again.Host, err)
		}
	})
}
