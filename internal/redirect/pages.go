package redirect

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"sync"

	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/locale"
)

//go:embed *.html
var files embed.FS

const policy = "default-src 'none'; style-src 'unsafe-inline'"

var plainTemplates = locale.NewTemplates("page.html", func(t *template.Template) (*template.Template, error) {
	return t.ParseFS(files, "page.html")
})

// The pages hold nothing from the request or the link, so they are made once in each language.
var (
	homePage = newFixedPage(http.StatusOK, locale.Say("This address serves short links"),
		locale.Say("A short link has a code after the last slash. If you typed one, check that none of it is missing."))
	notFoundPage = newFixedPage(http.StatusNotFound, locale.Say("There is no such link"),
		locale.Say("Check the address for a typing mistake. Capital letters can matter, and 0 and O, or 1, l and I, are easily mixed up."))
	deletedPage = newFixedPage(http.StatusGone, locale.Say("This link has been removed"),
		locale.Say("Its owner took it down. Whoever gave it to you may have a newer one."))
	bannedPage = newFixedPage(http.StatusForbidden, locale.Say("This link has been disabled"),
		locale.Say("The people who run this service have stopped it."))
	expiredPage = newFixedPage(http.StatusGone, locale.Say("This link has expired"),
		locale.Say("It was meant to work for a limited time. Whoever gave it to you can renew it."))
	usedUpPage = newFixedPage(http.StatusGone, locale.Say("This link has been used up"),
		locale.Say("It could be opened only a limited number of times. Whoever gave it to you can renew it."))
	pausedPage      = newFixedPage(http.StatusNotFound, locale.Say("This link is paused"), locale.Say("Its owner has stopped it for now. It may work again later."))
	unavailablePage = newFixedPage(http.StatusServiceUnavailable, locale.Say("This link cannot be opened right now"),
		locale.Say("The trouble is on our side. Please try again in a moment."), listener.Field{Name: "Retry-After", Value: "5"})
)

// words head a page.
type words struct {
	Title, Text string
	// Owners says that they are a user's, to which the wordmark must lend no trust.
	Owners bool
}

func languageOf(req *listener.Request) locale.Language {
	return locale.Choose(req.Cookie, req.AcceptLanguage)
}

type page struct {
	status int
	header []listener.Field
	body   []byte
}

func newPage(status int, w words, language locale.Language, extra ...listener.Field) *page {
	var body bytes.Buffer
	if err := plainTemplates[language]().Execute(&body, w); err != nil {
		panic(err)
	}
	return &page{status: status, body: body.Bytes(), header: append(pageHeader(language, policy), extra...)}
}

func pageHeader(language locale.Language, policy string) []listener.Field {
	return []listener.Field{
		{Name: "Content-Type", Value: "text/html; charset=utf-8"},
		{Name: "Content-Language", Value: language.String()},
		{Name: "Vary", Value: locale.Vary},
		{Name: "Cache-Control", Value: "no-store"},
		{Name: "Content-Security-Policy", Value: policy},
	}
}

func (p *page) answer(resp *listener.Response) {
	resp.Status, resp.Header, resp.Body = p.status, p.header, p.body
}

type fixedPage struct {
	status int
	in     [locale.Count]func() *page
}

func newFixedPage(status int, title, text locale.Phrase, extra ...listener.Field) *fixedPage {
	p := &fixedPage{status: status}
	for _, l := range locale.All {
		p.in[l] = sync.OnceValue(func() *page { return newPage(status, words{Title: title.In(l), Text: text.In(l)}, l, extra...) })
	}
	return p
}

func (p *fixedPage) answer(req *listener.Request, resp *listener.Response) {
	p.in[languageOf(req)]().answer(resp)
}
