package checkup

import (
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/text"
)

var padding = "<!--" + strings.Repeat(" ", 2000) + "-->"

var pages = []struct{ name, contentType, page, want string }{
	{"entities", "text/html", "<TITLE lang=en>\n Tom &amp; Jerry&#39;s\t&lt;b&gt;&nbsp;<i> </TITLE>", "Tom & Jerry's <b> <i>"},
	{"GBK by header", "text/html; charset=GBK", "<meta charset=utf-8><title>\xd6\xd0\xce\xc4</title>", "中文"},
	{"GBK by meta", "text/html", `<meta http-equiv="Content-Type" content="text/html; charset=gb2312"><title>` + "\xd6\xd0\xce\xc4</title>", "中文"},
	{"late meta", "text/html", padding + "<title>\x93\xfa\x96\x7b</title><meta charset=Shift_JIS>", "日本"},
	{"undeclared UTF-8", "text/html", padding + "<title>Grüße</title>", "Grüße"},
	{"undeclared Latin", "text/html", "<title>Gr\xfc\xdfe</title>", "Grüße"},
	{"UTF-16", "text/html", "\xff\xfe<\x00t\x00i\x00t\x00l\x00e\x00>\x00\xe9\x00", "é"},
	{"controls", "text/html; charset=utf-8", "<title>a\x1b[0m\x00\u202eb\xff&#7;\u2028c</title>", "a[0mb c"},
	{"long", "text/html", "<title>" + strings.Repeat("é", 5000) + "</title>", strings.Repeat("é", 299) + "…"},
	{"decoys", "text/html", "<!--<title>a</title>--><script>'<title>b</title>'</script><svg><title>c</title></svg><title>d</title><title>e</title>", "d"},
	{"social", "text/html", `<title> </title><meta property="og:title" content="A &amp; B">`, "A & B"},
	{"no type", "", "<!doctype html><title>a</title>", "a"},
	{"broken type", "text/html; charset", "<title>a</title>", "a"},
	{"not HTML", "application/pdf", "<title>a</title>", ""},
	{"none", "text/html", "<title></title><p>a", ""},
}

func TestPageTitle(t *testing.T) {
	for _, c := range pages {
		if got := pageTitle([]byte(c.page), c.contentType); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func FuzzPageTitle(f *testing.F) {
	for _, c := range pages {
		f.Add([]byte(c.page), c.contentType)
	}
	f.Fuzz(func(t *testing.T, page []byte, contentType string) {
		if err := text.Line("title", pageTitle(page, contentType), maxTitleCharacters); err != nil {
			t.Error(err)
		}
	})
}

func TestTargetsAreWhatABrowserAsksFor(t *testing.T) {
	for cleaned, want := range map[string]string{
		"HTTPS://Example.com:443/a/../50%?q=%zz#top?x": "https://example.com/50%25?q=%zz",
		"http://0x7f.1:8080":                           "http://127.0.0.1:8080/",
		"http://[::1]/%C3%A9":                          "http://[::1]/%C3%A9",
		"mailto:a@example.com":                         "",
	} {
		if got, _ := targetOf(cleaned); got.url != want {
			t.Errorf("%s: got %q, want %q", cleaned, got.url, want)
		}
	}
}
