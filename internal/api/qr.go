package api

import (
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/qr"
)

const (
	expiryHeader = "Jaunt-Expires-At"
	noticeHeader = "Jaunt-Notice"
)

type qrQuery struct {
	Code       string `path:"code" example:"spring" doc:"The code or an alias, percent-encoded."`
	Domain     string `query:"domain" doc:"The link's domain, if it is not the default one."`
	Format     string `query:"format" doc:"png or svg. By default, png."`
	Size       int    `query:"size" default:"512" doc:"The width and height in pixels: at least two for each module, and up to 4,096."`
	Foreground string `query:"foreground" doc:"3 or 6 hex digits. By default, 000000. It must be clearly darker than the background."`
	Background string `query:"background" doc:"3 or 6 hex digits. By default, ffffff."`
	Level      string `query:"level" doc:"Error correction: L, M, Q or H, which survive the loss of 7, 15, 25 and 30%. By default, M."`
	Margin     int    `query:"margin" default:"4" doc:"The empty border in modules, from 0 to 16."`
}

func (a *API) routeQR() {
	routeStream(a, operation{
		route: "GET /links/{code}/qr", id: "getLinkQR", tag: "Links", summary: "Draw a link's QR code",
		description: "It holds the link's short_url followed by ?" + qr.ScanMarker + ", which tells scans from clicks. " +
			"If the link expires, the headers " + expiryHeader + " and " + noticeHeader + " say when, and how to make it permanent.",
	}, []string{qr.PNGType, qr.SVGType}, a.getLinkQR)
	a.listed[len(a.listed)-1].Responses["200"].Headers = map[string]*huma.Param{
		expiryHeader: {Description: "When the link expires, if it does.", Schema: &huma.Schema{Type: huma.TypeString, Format: "date-time"}},
		noticeHeader: {Description: "The same for people, with the request that prevents it.", Schema: &huma.Schema{Type: huma.TypeString}},
	}
}

func (a *API) getLinkQR(c *call, q *qrQuery) (stream, error) {
	view, err := a.Links.Get(c, c.caller, link.Address{Domain: q.Domain, Code: q.Code})
	if err != nil {
		return nil, err
	}
	image, err := qr.Draw(qr.Content(view.ShortURL), qr.Style{
		Format: q.Format, Level: q.Level, Foreground: q.Foreground, Background: q.Background, Size: q.Size, Margin: q.Margin,
	})
	if err != nil {
		return nil, err
	}
	return func(w http.ResponseWriter) error {
		header := w.Header()
		header.Set("Content-Type", image.ContentType)
		header.Set("Content-Length", strconv.Itoa(len(image.Data)))
		name := strings.ReplaceAll(view.Code, "/", "-") + "." + image.Format
		header.Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": name}))
		if !view.ExpiresAt.IsZero() {
			header.Set(expiryHeader, view.ExpiresAt.Format(time.RFC3339Nano))
			header.Set(noticeHeader, a.expiryNotice(&view))
		}
		_, err := w.Write(image.Data)
		return err
	}, nil
}

// expiryNotice is ASCII, as a header must be.
func (a *API) expiryNotice(view *link.View) string {
	when := view.ExpiresAt.Format(time.RFC3339)
	notice := "This link expires at " + when + ", and its printed QR codes with it."
	if !view.ExpiresAt.After(time.Now()) {
		notice = "This link expired at " + when + ", and its printed QR codes with it."
	}
	if a.Links.Policy.MaxExpiry > 0 {
		return notice + " This server's max-expiry allows no permanent links."
	}
	target := Prefix + "/links/" + url.PathEscape(view.Code)
	if view.DomainID != a.Links.Domains.Default().ID {
		target += "?domain=" + url.QueryEscape(view.Domain)
	}
	return fmt.Sprintf(`%s To make it permanent, send PATCH %s with {"expires_at": null}`, notice, target)
}
