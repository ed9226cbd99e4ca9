package web

import (
	"net/http"
	"net/url"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/signin"
)

type openForm struct{ URL, Pass string }

var openPage = newPage[openForm]("open")

// openPrivate carries a sign-in to a private link on a domain that does not get the cookie.
func (s *Site) openPrivate(w http.ResponseWriter, r *http.Request, p *signin.Person) {
	var home *domain.Domain
	asked, err := url.Parse(r.FormValue("url"))
	if err == nil {
		home, err = s.Domains.Named(asked.Host)
	}
	if err != nil || asked.Host == "" {
		s.refuse(w, r, fault.Field("url", "that is not a short link of this server"))
		return
	}
	// The scheme and the host are the domain's own, so the pass goes nowhere else.
	target, _ := url.Parse(home.ShortURL(""))
	target.Path, target.RawPath, target.RawQuery = asked.Path, asked.RawPath, asked.RawQuery
	openPage.show(s, w, r, openForm{URL: target.String(), Pass: s.SignIn.Pass(p, home.ID)}, nil)
}
