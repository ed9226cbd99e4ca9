package api_test

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/qr/qrtest"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestQRCodes(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", withBaseURL("https://bücher.example/go"), withDomains("two.example"))
	s.Create(t, `{"url": %s, "code": "spring", "expires_at": null}`, site)
	s.Create(t, `{"url": %s, "code": "春/🎉", "domain": "two.example", "expires_at": "2100-01-02T03:04:05Z"}`, site)
	foreign := "GET /links/" + url.PathEscape("春/🎉") + "/qr?domain=two.example"

	t.Run("hold the public address", func(t *testing.T) {
		s.Edit(t, "spring", `{"code": "summer"}`)
		for route, want := range map[string]qrtest.Scanned{
			"GET /links/spring/qr": {Text: s.Get(t, "summer").ShortURL + "?qr", Level: "M"},
			foreign + "&format=png&level=h&size=300&margin=2&foreground=%23003366&background=ffc": {
				Text: "https://two.example/%E6%98%A5/%F0%9F%8E%89?qr", Level: "H"},
		} {
			answer := s.Call(t, route, "", "Host: elsewhere.example", "X-Forwarded-Host: elsewhere.example")
			got, err := qrtest.ScanPNG([]byte(answer.Body))
			equal(t, route, []any{answer.Header.Get("Content-Type"), got, err}, []any{"image/png", want, nil})
		}
	})
	t.Run("scan as SVG in a browser", func(t *testing.T) {
		answer := s.Call(t, foreign+"&format=svg&size=333&foreground=036", "")
		equal(t, "type", answer.Header.Get("Content-Type"), "image/svg+xml")
		tab, _ := openBrowser(t)
		inTab(tab, t, chromedp.Navigate(fmt.Sprintf(`data:text/html,<img src="data:image/svg+xml;base64,%s">`,
			base64.StdEncoding.EncodeToString([]byte(answer.Body)))))
		drawn := inTab(tab, t, chromedp.Evaluate[string](`{
			const image = document.images[0], canvas = document.createElement("canvas")
			canvas.width = image.naturalWidth, canvas.height = image.naturalHeight
			canvas.getContext("2d").drawImage(image, 0, 0)
			canvas.width + " " + canvas.toDataURL().split(",")[1]
		}`))
		width, encoded, _ := strings.Cut(drawn, " ")
		picture, _ := base64.StdEncoding.DecodeString(encoded)
		got, err := qrtest.ScanPNG(picture)
		equal(t, "the drawing", []any{width, got.Text, err}, []any{"333", "https://two.example/%E6%98%A5/%F0%9F%8E%89?qr", nil})
	})
	t.Run("refuse what cannot be scanned", func(t *testing.T) {
		for query, field := range map[string]string{
			"size=40": "size", "size=0": "size", "foreground=eee": "foreground", "background=red": "background",
			"level=Z": "level", "margin=99": "margin", "format=jpg": "format",
		} {
			s.Call(t, "GET /links/spring/qr?"+query, "").Refuses(t, 422, "invalid_"+field, field)
		}
		s.Call(t, "GET /links/unknown/qr", "").Refuses(t, 404, "link_not_found")
	})
	t.Run("tell of an expiry, and how to end it", func(t *testing.T) {
		header := s.Call(t, foreign, "").Header
		equal(t, "the expiry", header.Get("Jaunt-Expires-At"), "2100-01-02T03:04:05Z")
		offer := regexp.MustCompile(`^This link expires at 2100.* send PATCH /api/v1([!-~]+) with (.*)$`).FindStringSubmatch(header.Get("Jaunt-Notice"))
		if offer == nil {
			t.Fatalf("the notice is %q", header.Get("Jaunt-Notice"))
		}
		s.Call(t, "PATCH "+offer[1], offer[2]).Has(t, 200)
		header = s.Call(t, foreign, "").Header
		equal(t, "the headers of a permanent link", header.Get("Jaunt-Expires-At")+header.Get("Jaunt-Notice"), "")

		s.Restart(func(c *config.Settings) { c.MaxExpiry = time.Hour })
		s.Edit(t, "spring", `{"expires_at": "2001-01-01T00:00:00Z"}`)
		equal(t, "the notice", s.Call(t, "GET /links/spring/qr", "").Header.Get("Jaunt-Notice"),
			"This link expired at 2001-01-01T00:00:00Z, and its printed QR codes with it. This server's max-expiry allows no permanent links.")
	})
}
