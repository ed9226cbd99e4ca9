package web

import (
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/signin"
)

const homePath = "/-/"

// atHome serves a page only on the default domain, since another's DNS belongs to some space.
func (s *Site) atHome(pattern string, serve http.HandlerFunc) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if s.Domains.Serving([]byte(r.Host)) != s.Domains.Default() {
			leave(w, s.SignIn.BaseURL+r.URL.RequestURI())
			return
		}
		serve(w, r)
	})
}

// signedIn serves a page that needs a session, and sends anyone else to sign in first.
func (s *Site) signedIn(pattern string, serve func(http.ResponseWriter, *http.Request, *signin.Person)) {
	s.atHome(pattern, func(w http.ResponseWriter, r *http.Request) {
		switch p, err := s.person(r); {
		case err != nil:
			s.refuse(w, r, err)
		case p != nil:
			serve(w, r, p)
		case r.Method == http.MethodPost:
			s.goTo(w, signInPath)
		default:
			s.goTo(w, withNext(signInPath, r.URL.RequestURI()))
		}
	})
}

// person is nil for someone who has not signed in.
func (s *Site) person(r *http.Request) (*signin.Person, error) {
	p, err := s.SignIn.Identify(r.Context(), s.SignIn.Cookie.Of(r))
	if fault.Is(err, fault.Unauthenticated) {
		return nil, nil
	}
	return &p, err
}

func (s *Site) browser(r *http.Request) signin.Browser {
	agent := s.Agents.Classify([]byte(r.UserAgent()))
	return signin.Browser{Address: s.trust.AddressOf(r), Name: strings.Trim(agent.Browser+", "+agent.OS, ", ")}
}

// enter hands the browser its cookie, and leads on by way of the second step if that is owed.
func (s *Site) enter(w http.ResponseWriter, e *signin.Entry, next string) {
	s.SignIn.Cookie.Set(w, e.Token, e.ExpiresAt.Sub(e.CreatedAt))
	if next = ownPage(next); e.Pending {
		next = withNext(secondStepPath, next)
	}
	s.goTo(w, next)
}

// ownPage keeps a link to the sign-in page from leading on to another site, or to a short link.
func ownPage(next string) string {
	u, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(next, homePath) || !strings.HasPrefix(path.Clean(u.Path)+"/", homePath) || strings.Contains(u.Path, `\`) {
		return homePath
	}
	return u.RequestURI()
}

func withNext(page, next string) string {
	if next = ownPage(next); next == homePath {
		return page
	}
	return page + "?next=" + url.QueryEscape(next)
}
