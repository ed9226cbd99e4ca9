package web

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/signin"
)

const (
	signInPath     = "/-/sign-in"
	secondStepPath = "/-/sign-in/code"
)

type signInForm struct {
	Who, Next string
	// Provider is empty if there is none.
	Provider          string
	SignUp, Anonymous bool
}

var (
	signInPage     = newPage[signInForm]("sign_in")
	secondStepPage = newPage[string]("second_step")
)

func (s *Site) routeSignIn() {
	s.atHome("GET "+signInPath, func(w http.ResponseWriter, r *http.Request) { signInPage.show(s, w, r, s.signInForm(r), nil) })
	s.atHome("POST "+signInPath, s.signIn)
	s.atHome("GET "+secondStepPath, s.askForCode)
	s.atHome("POST "+secondStepPath, s.checkCode)
	s.signedIn("POST /-/sign-out", s.signOut)
	s.routeJoining()
	s.routeResets()
	s.routeSecurity()
	s.routeProvider()
	s.signedIn("GET /-/open", s.openPrivate)
}

func (s *Site) providerName() string {
	if s.Provider == nil {
		return ""
	}
	return s.Provider.Name
}

func (s *Site) signInForm(r *http.Request) signInForm {
	return signInForm{
		Who: r.PostFormValue("username"), Next: ownPage(r.FormValue("next")),
		Provider: s.providerName(), SignUp: s.SignIn.Registration == signin.Open, Anonymous: s.Anonymous != nil,
	}
}

func (s *Site) signIn(w http.ResponseWriter, r *http.Request) {
	form := s.signInForm(r)
	e, err := s.SignIn.SignIn(r.Context(), s.browser(r), form.Who, r.PostFormValue("password"))
	if err != nil {
		signInPage.show(s, w, r, form, err)
		return
	}
	s.enter(w, &e, form.Next)
}

func (s *Site) askForCode(w http.ResponseWriter, r *http.Request) {
	if !s.SignIn.OwesCode(r.Context(), s.SignIn.Cookie.Of(r)) {
		s.goTo(w, withNext(signInPath, r.FormValue("next")))
		return
	}
	secondStepPage.show(s, w, r, ownPage(r.FormValue("next")), nil)
}

func (s *Site) checkCode(w http.ResponseWriter, r *http.Request) {
	switch e, err := s.SignIn.SecondStep(r.Context(), s.browser(r), s.SignIn.Cookie.Of(r), r.PostFormValue("code")); {
	case fault.Is(err, fault.Unauthenticated):
		signInPage.show(s, w, r, s.signInForm(r), err)
	case err != nil:
		secondStepPage.show(s, w, r, ownPage(r.FormValue("next")), err)
	default:
		s.enter(w, &e, r.FormValue("next"))
	}
}

func (s *Site) signOut(w http.ResponseWriter, r *http.Request, p *signin.Person) {
	if err := s.SignIn.SignOut(r.Context(), p, p.Session.Hash); err != nil {
		s.refuse(w, r, err)
		return
	}
	s.SignIn.Cookie.Clear(w)
	s.goTo(w, withNext(signInPath, r.PostFormValue("next")))
}
