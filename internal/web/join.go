package web

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"

	"github.com/jaunt/jaunt/internal/signin"
)

// joinForm serves both an invitation and open registration.
type joinForm struct {
	Token, Username, Provider string
	// Space is empty if the invitation names none.
	Space, Role string
	// As is the username of whoever is signed in.
	As string
	// Admits offers to make an account.
	Admits bool
	// Here leads back to this page.
	Here string
}

var joinPage = newPage[joinForm]("join")

func (s *Site) routeJoining() {
	s.atHome("/-/join", s.join)
	s.atHome("/-/sign-up", func(w http.ResponseWriter, r *http.Request) {
		if s.SignIn.Registration != signin.Open {
			s.refuse(w, r, signin.ErrClosed)
			return
		}
		s.signUp(w, r, joinForm{Admits: true, Here: homePath}, nil)
	})
}

func joinPath(token string) string { return "/-/join?token=" + url.QueryEscape(token) }

// landing leads to the space that an invitation has opened.
func landing(offer *signin.Offer) string {
	if offer == nil || offer.SpaceID == 0 {
		return homePath
	}
	return homePath + "?space=" + strconv.FormatInt(offer.SpaceID, 10)
}

// join spends nothing on GET, since mail scanners open links.
func (s *Site) join(w http.ResponseWriter, r *http.Request) {
	token := r.FormValue("token")
	offer, err := s.SignIn.Offer(r.Context(), token)
	p, personErr := s.person(r)
	if err = cmp.Or(err, personErr); err != nil {
		s.refuse(w, r, err)
		return
	}
	form := joinForm{Token: token, Role: string(offer.Role), Admits: offer.Admits, Here: joinPath(token)}
	if offer.Space != nil {
		form.Space = cmp.Or(offer.Space.Name, offer.Space.Handle)
	}
	if p == nil {
		s.signUp(w, r, form, offer)
		return
	}
	if form.As, err = s.usernameOf(r, p); err == nil && r.Method == http.MethodPost {
		if err = s.SignIn.Accept(r.Context(), p, offer); err == nil {
			s.goTo(w, landing(offer))
			return
		}
	}
	joinPage.show(s, w, r, form, err)
}

func (s *Site) signUp(w http.ResponseWriter, r *http.Request, form joinForm, offer *signin.Offer) {
	form.Username, form.Provider = r.PostFormValue("username"), s.providerName()
	if r.Method != http.MethodPost {
		joinPage.show(s, w, r, form, nil)
		return
	}
	e, err := s.SignIn.SignUp(r.Context(), s.browser(r), form.Username, r.PostFormValue("password"), offer)
	if err != nil {
		joinPage.show(s, w, r, form, err)
		return
	}
	s.enter(w, &e, landing(offer))
}
