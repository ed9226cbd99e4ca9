package campaign

import (
	"net/url"
	"strings"
	"testing"
)

func filled(written, value string) (string, error) {
	t, err := parseTemplate(written)
	if err != nil {
		return "", err
	}
	return t.fill(func(int) (string, error) { return value, nil })
}

func TestValuesAreEscapedForTheirPlace(t *testing.T) {
	for _, c := range []struct{ template, value, want, cause string }{
		{"https://example.com/{a}?q={a}#{a}", "a/b +&", "https://example.com/a%2Fb%20+&?q=a%2Fb%20%2B%26#a%2Fb%20%2B%26", ""},
		{"example.com/{ a }", "50%?", "example.com/50%25%3F", ""},
		{"mailto:{a}?subject={a}", "a+b@example.com", "mailto:a+b@example.com?subject=a%2Bb%40example.com", ""},
		{"https://{a}/", "shop.example.com", "https://shop.example.com/", ""},
		{"https://{a}.example.com/", "example.org/", "", "part of a host"},
		{"https://example.com{a}", ".example.org", "", "part of a host"},
		{"https://example.com/a/{a}/b", "..", "", "another path"},
		{"{a}?x=1", "", "", "--url-column"},
		{"https://example.com/{}", "", "", "braces"},
		{"https://example.com/a}", "", "", "braces"},
	} {
		got, err := filled(c.template, c.value)
		if got != c.want || (err == nil) != (c.cause == "") || err != nil && !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s with %q gave %q and %v; want %q, or an error with %q", c.template, c.value, got, err, c.want, c.cause)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add("https://{a}.example.com/{b}?c={c}", "a&b=/#")
	f.Fuzz(func(t *testing.T, written, value string) {
		if got, err := filled(written, value); err == nil && strings.ContainsAny(got, "{}") {
			t.Errorf("a brace is left in %q", got)
		}
		got, err := filled("https://example.com/p/{a}?q={a}", value)
		if err != nil || len(value) > 1000 {
			return
		}
		if read, err := url.Parse(got); err != nil || read.Host != "example.com" || read.Path != "/p/"+value || read.Query().Get("q") != value {
			t.Errorf("%q does not give %q back: %v", got, value, err)
		}
	})
}
