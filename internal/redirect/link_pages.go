package redirect

import (
	"bytes"
	"cmp"
	"html/template"
	"net/http"
	"net/url"
	"strings"

	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/locale"
)

var linkTemplates = locale.NewTemplates("page.html", func(t *template.Template) (*template.Template, error) {
	return t.ParseFS(files, "page.html", "link_page.html")
})

// linkPage is a page about one link.
type linkPage struct {
	words
	// Problem says why the form was refused, and Field names the input at fault.
	Problem  locale.Phrase
	Field    string
	Preview  link.Preview
	ShortURL string
	// Destination is shown as text. Host is the part of it that matters most.
	Destination, Host string
	// Onward is where the page's link leads. No destination has a scheme that runs code.
	Onward    template.URL
	Form      *gateForm
	Warned    bool
	ReportURL string
}

type gateForm struct {
	Key, Password bool
	Referrer      string
	// Pass is that of someone who has signed in. Anyone else gets the SignIn link.
	Pass, SignIn string
}

func (v *visit) say(title, text locale.Phrase) words {
	language := languageOf(v.Request)
	return words{Title: title.In(language), Text: text.In(language)}
}

func (p *linkPage) render(v *visit, status int) *page {
	p.ShortURL, p.Warned = v.home.ShortURL(v.route.Code), v.isWarned()
	p.ReportURL = v.home.ShortURL("-/report") + "?url=" + url.QueryEscape(p.ShortURL)
	// A card of the owner's design would lend a suspect link trust.
	if v.route.Smart != nil && !p.Warned {
		p.Preview = v.route.Smart.Preview
	}
	var body bytes.Buffer
	language := languageOf(v.Request)
	if err := linkTemplates[language]().Execute(&body, p); err != nil {
		panic(err)
	}
	made := &page{status: status, body: body.Bytes(), header: pageHeader(language, policy+"; frame-ancestors 'none'")}
	if status == http.StatusUnauthorized {
		made.header = append(made.header, listener.Field{Name: "WWW-Authenticate", Value: "Bearer"})
	}
	return made
}

// gatePage asks for what a guarded link needs. It holds nothing of the destination.
func (h *Handler) gatePage(v *visit, status int, field string, problem locale.Phrase) *page {
	const maxReferrerBytes = 1024
	smart := v.route.Smart
	p := linkPage{Problem: problem, Field: field, Form: &gateForm{
		Key: smart.Private && v.pass == "", Pass: v.pass, Password: smart.PasswordHash != "",
		// The post's own referrer will be this page.
		Referrer: strings.ToValidUTF8(string(v.Referer[:min(len(v.Referer), maxReferrerBytes)]), ""),
	}}
	if p.Form.Key {
		origin, _ := url.Parse(v.home.ShortURL(""))
		p.Form.SignIn = h.Gates.SignInURL + url.QueryEscape(strings.TrimSuffix(origin.Scheme+"://"+origin.Host+string(v.Path)+"?"+string(v.Query), "?"))
	}
	switch {
	case smart.Private:
		p.words = v.say(locale.Say("This link is private"), locale.Say("Only members of its space can open it."))
	case smart.PasswordHash != "":
		p.words = v.say(locale.Say("This link needs a password"), locale.Say("Whoever gave you the link can tell you."))
	default:
		p.words = v.say(locale.Say("This link opens a limited number of times"), locale.Say("Opening it uses up one of them."))
	}
	if smart.MaxClicks == 1 && !smart.Private && smart.PasswordHash == "" {
		p.words = v.say(locale.Say("This link opens only once"), locale.Say("After that it works for nobody, not even for you."))
	} else if smart.MaxClicks == 1 {
		p.Text += locale.Say(" It opens only once.").In(languageOf(v.Request))
	}
	return p.render(v, status)
}

// previewPage is for the bots that build a link's card. Its own link leads past it, for a person taken for one.
func previewPage(v *visit, location string) *page {
	preview := &v.route.Smart.Preview
	p := linkPage{Onward: template.URL(location)}
	p.words = words{Title: cmp.Or(preview.Title, v.home.Host), Text: preview.Description, Owners: true}
	return p.render(v, http.StatusOK)
}

// answerPeek shows where this visitor would go. Other destinations may be meant for others, or for later.
func (h *Handler) answerPeek(v *visit, resp *listener.Response) {
	p := linkPage{Onward: template.URL(v.home.ShortURL(v.route.Code))}
	if len(v.Query) > 0 {
		p.Onward += "?" + template.URL(v.Query)
	}
	if smart := v.route.Smart; smart != nil && smart.Guarded() {
		p.words = v.say(locale.Say("This link does not say where it leads"), locale.Say("Its owner has protected it."))
	} else {
		h.locate(v, resp)
		p.Destination = takeLocation(resp)
		p.Host, _, _, _ = destination.Locate(p.Destination)
		var caveat locale.Phrase
		if smart != nil && smart.Varies() {
			caveat = locale.Say("It may lead other visitors elsewhere.")
		}
		p.words = v.say(locale.Say("Where this link leads"), caveat)
	}
	p.render(v, http.StatusOK).answer(resp)
}
