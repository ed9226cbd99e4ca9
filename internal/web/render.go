package web

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"strconv"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/jaunt/jaunt/internal/fault"
)

//go:embed pages assets
var files embed.FS

// policy has no form-action, since browsers hold it against redirects too, and forms lead on to providers and destinations.
const policy = "default-src 'none'; style-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"

// page is a file in pages/ that defines "title" and "main". Form is the type that it reads as .Form.
type page[Form any] func() *template.Template

// newPage parses at first use, so that a server that only redirects holds no templates.
func newPage[Form any](name string) page[Form] {
	return sync.OnceValue(func() *template.Template {
		return template.Must(template.ParseFS(files, "pages/layout.html", "pages/"+name+".html"))
	})
}

type view[Form any] struct {
	// Base starts every path.
	Base string
	// Problem says why the form was refused, and Field names the input at fault.
	Problem, Field string
	Form           Form
}

// show answers with the page. A problem sets the status and stands above the form, which keeps what was typed.
func (p page[Form]) show(s *Site, w http.ResponseWriter, form Form, problem error) {
	status, v := http.StatusOK, view[Form]{Base: s.basePath, Form: form}
	if known := fault.From(problem); known != nil {
		status, v.Problem, v.Field = known.Kind.Status(), sentence(known.Detail), known.Field
		if !fault.Settled(problem) {
			s.log.Error("a page failed", "error", problem)
		}
		if seconds := known.RetryAfter(); seconds > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(seconds))
		}
	}
	var body bytes.Buffer
	if err := p().Execute(&body, v); err != nil {
		s.log.Error("cannot make a page", "error", err)
		http.Error(w, "The server failed; its log has the cause.", http.StatusInternalServerError)
		return
	}
	setPageHeaders(w, policy)
	w.WriteHeader(status)
	_, _ = w.Write(body.Bytes()) // It fails only when the client is gone.
}

func setPageHeaders(w http.ResponseWriter, policy string) {
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", policy)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	// With no-referrer, a browser would send its forms with the origin "null".
	header.Set("Referrer-Policy", "same-origin")
}

func sentence(detail string) string {
	first, size := utf8.DecodeRuneInString(detail)
	return string(unicode.ToUpper(first)) + detail[size:] + "."
}

// notice is a page with nothing to fill in.
type notice struct{ Title, Text string }

var noticePage = newPage[notice]("notice")

func (s *Site) refuse(w http.ResponseWriter, err error) {
	noticePage.show(s, w, notice{Title: "That did not work"}, err)
}

func (s *Site) asset(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "max-age=600")
	http.ServeFileFS(w, r, files, "assets/"+r.PathValue("name"))
}
