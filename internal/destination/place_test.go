package destination_test

import (
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/destination"
)

func spell(p destination.Place) string {
	return strings.Join([]string{p.Scheme, p.Host, p.Port, p.Path, p.Query, p.Fragment}, " ")
}

func TestPlaceOf(t *testing.T) {
	for url, want := range map[string]string{
		"HTTPS://Bad.Example.:0443":            "https bad.example  /  ",
		"http://[::ffff:c000:201]:81?a#b":      "http 192.0.2.1 81 / ?a #b",
		`http://a.example/x/%2e%2E\%62ad//./c`: "http a.example  /bad/c  ",
		"http://a.example/a//../b/..":          "http a.example  /a/  ",
		"http://a.example/../..":               "http a.example  /  ",
		"http://a.example/%2f%c3%a9%7B%%32F":   "http a.example  /%2F%C3%A9{%252F  ",
		"edge:HTTPS://Bad.example:443/a":       "edge:https bad.example  /a  ",
		"ssh://git@Bad.example/a":              "ssh bad.example  /a  ",
		"mailto:%61@bad.example?subject=x":     "mailto   a@bad.example ?subject=x ",
	} {
		if got := spell(destination.PlaceOf(url)); got != want {
			t.Errorf("%s is at %q, want %q", url, got, want)
		}
	}
}

// FuzzPlaceOf takes the URL Standard's parser as its judge: what a browser asks for must be the same place.
func FuzzPlaceOf(f *testing.F) {
	for _, seed := range []string{`http://ｂad.example/a/%2e./b\c`, "http://0xc0.0.513/a//../{b}^", "a.example/.%2E/%", "app:x:y://?#"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		cleaned, err := destination.Clean(raw)
		if err != nil {
			return
		}
		got := destination.PlaceOf(cleaned.URL)
		host, _, path, ok := destination.Locate(cleaned.URL)
		if !ok {
			return
		}
		if want := destination.PlaceOf("http://host" + path).Path; got.Path != want || got.Host != host && !strings.HasPrefix(host, "::ffff:") {
			t.Errorf("%q is at %s%s, but a browser asks %s for %s", raw, got.Host, got.Path, host, want)
		}
	})
}
