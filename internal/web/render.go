package web

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"strconv"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/locale"
	"github.com/jaunt/jaunt/internal/observe"
)

//go:embed pages assets
var files embed.FS

// policy has no form-action, since browsers hold it against redirects too, and forms lead on to providers and destinations.
const policy = "default-src 'none'; style-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"

// page is a file in pages/ that defines "title" and "main". Form is the type that it reads as .Form.
type page[Form any] locale.Templates

// newPage parses at first use, so that a server that only redirects holds no templates.
func newPage[Form any](name string) page[Form] {
	return page[Form](locale.NewTemplates("layout.html", func(t *template.Template) (*template.Template, error) {
		return t.ParseFS(files, "pages/layout.html", "pages/"+name+".html")
	}))
}

type view[Form any] struct {
	// Base starts every path.
	Base string
	// Problem says why the form was refused, and Field names the input at fault.
	Problem, Field  string
	ProblemLanguage locale.Language
	// Theme is empty to follow the system.
	Theme    string
	Switcher []languageLink
	Form     Form
}

// Input gives an input's attributes. The one at fault takes the focus from the one that has it first.
func (v view[Form]) Input(name string, first bool) template.HTMLAttr {
	switch {
	case v.Field == name:
		return ` aria-invalid="true" autofocus aria-describedby="problem"`
	case v.Field == "" && first:
		return " autofocus"
	}
	return ""
}

// Part is the view for one of several forms that have inputs of the same name.
func (v view[Form]) Part(sent bool) view[Form] {
	if !sent {
		v.Field = ""
	}
	return v
}

// show answers with the page. A problem sets the status and stands above the form, which keeps what was typed.
func (p page[Form]) show(s *Site, w http.ResponseWriter, r *http.Request, form Form, problem error) {
	language := locale.From(r.Context())
	status, v := http.StatusOK, view[Form]{Base: s.basePath, Theme: themeOf(r), Switcher: s.switcher(r, problem != nil), Form: form}
	if known := fault.From(problem); known != nil {
		observe.Refuse(r.Context(), known.Code)
		status, v.Field = known.Kind.Status(), known.Field
		v.Problem, v.ProblemLanguage = language.Refusal(known.Detail)
		if known.Kind == fault.Internal || known.Kind == fault.Unavailable && s.outages.Open(time.Now(), 10*time.Second) {
			s.log.ErrorContext(r.Context(), "a page failed", "error", problem)
		}
		if seconds := known.RetryAfter(); seconds > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(seconds))
		}
	}
	var body bytes.Buffer
	if err := p[language]().Execute(&body, v); err != nil {
		s.log.ErrorContext(r.Context(), "cannot make a page", "error", err)
		http.Error(w, "The server failed; its log has the cause.", http.StatusInternalServerError)
		return
	}
	setPageHeaders(w, r, policy)
	w.WriteHeader(status)
	_, _ = w.Write(body.Bytes()) // It fails only when the client is gone.
}

func setPageHeaders(w http.ResponseWriter, r *http.Request, policy string) {
	header := w.Header()
	locale.From(r.Context()).Announce(header)
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", policy)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	// With no-referrer, a browser would send its forms with the origin "null".
	header.Set("Referrer-Policy", "same-origin")
}

// notice is a page with nothing to fill in.
type notice struct{ Title, Text locale.Phrase }

var noticePage = newPage[notice]("notice")

func (s *Site) refuse(w http.ResponseWriter, r *http.Request, err error) {
	noticePage.show(s, w, r, notice{Title: locale.Say("That did not work")}, err)
}

// Refuse is for a request that the site is not to serve.
func (s *Site) Refuse(w http.ResponseWriter, r *http.Request, err error) {
	s.refuse(w, r.WithContext(locale.With(r.Context(), locale.Adopt(w, r, s.basePath))), err)
}

func (s *Site) asset(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "max-age=600")
	http.ServeFileFS(w, r, files, "assets/"+r.PathValue("name"))
}
