package redirect

import (
	"bytes"
	_ "embed"
	"html/template"
	"net/http"

	"github.com/jaunt/jaunt/internal/listener"
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Parse(pageSource))

// The pages hold nothing from the request or the link, so they are made once.
var (
	homePage = newPage(http.StatusOK, "This address serves short links",
		"A short link has a code after the last slash. If you typed one, check that none of it is missing.")
	notFoundPage = newPage(http.StatusNotFound, "There is no such link",
		"Check the address for a typing mistake. Capital letters can matter, and 0 and O, or 1, l and I, are easily mixed up.")
	deletedPage = newPage(http.StatusGone, "This link has been removed",
		"Its owner took it down. Whoever gave it to you may have a newer one.")
	bannedPage = newPage(http.StatusForbidden, "This link has been disabled",
		"The people who run this service have stopped it.")
	expiredPage = newPage(http.StatusGone, "This link has expired",
		"It was meant to work for a limited time. Whoever gave it to you can renew it.")
	usedUpPage = newPage(http.StatusGone, "This link has been used up",
		"It could be opened only a limited number of times. Whoever gave it to you can renew it.")
	pausedPage      = newPage(http.StatusNotFound, "This link is paused", "Its owner has stopped it for now. It may work again later.")
	unavailablePage = newPage(http.StatusServiceUnavailable, "This link cannot be opened right now",
		"The trouble is on our side. Please try again in a moment.", listener.Field{Name: "Retry-After", Value: "5"})
)

type page struct {
	status int
	header []listener.Field
	body   []byte
}

func newPage(status int, title, text string, extra ...listener.Field) *page {
	var body bytes.Buffer
	if err := pageTemplate.Execute(&body, struct{ Title, Text string }{title, text}); err != nil {
		panic(err)
	}
	return &page{status: status, body: body.Bytes(), header: append(extra,
		listener.Field{Name: "Content-Type", Value: "text/html; charset=utf-8"},
		listener.Field{Name: "Cache-Control", Value: "no-store"},
		listener.Field{Name: "Content-Security-Policy", Value: "default-src 'none'; style-src 'unsafe-inline'"},
	)}
}

func (p *page) answer(resp *listener.Response) {
	resp.Status, resp.Header, resp.Body = p.status, p.header, p.body
}
