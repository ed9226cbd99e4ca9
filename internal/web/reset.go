package web

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/signin"
)

type forgottenForm struct {
	Who        string
	Mail, Sent bool
}

type resetForm struct {
	Token, Username string
	// Nameless asks for a username too.
	Nameless bool
}

type confirmForm struct{ Token, Email string }

var (
	forgottenPage = newPage[forgottenForm]("forgotten")
	resetPage     = newPage[resetForm]("reset")
	confirmPage   = newPage[confirmForm]("confirm")
)

func (s *Site) routeResets() {
	s.atHome("/-/forgot", s.forgotten)
	s.atHome("/-/reset", s.reset)
	s.signedIn("/-/confirm", s.confirmEmail)
}

func (s *Site) forgotten(w http.ResponseWriter, r *http.Request) {
	form := forgottenForm{Who: r.PostFormValue("username"), Mail: s.SignIn.Mail != nil}
	var err error
	if r.Method == http.MethodPost {
		err = s.SignIn.Forgotten(r.Context(), s.browser(r), form.Who)
		form.Sent = err == nil
	}
	forgottenPage.show(s, w, r, form, err)
}

func (s *Site) reset(w http.ResponseWriter, r *http.Request) {
	form := resetForm{Token: r.FormValue("token")}
	holder, err := s.SignIn.Resetting(r.Context(), form.Token)
	if err != nil {
		s.refuse(w, r, err)
		return
	}
	if form.Username, form.Nameless = holder.Username, holder.Username == ""; form.Nameless {
		form.Username = r.PostFormValue("username")
	}
	if r.Method == http.MethodPost {
		var e signin.Entry
		if e, err = s.SignIn.Reset(r.Context(), s.browser(r), form.Token, form.Username, r.PostFormValue("password")); err == nil {
			s.enter(w, &e, homePath)
			return
		}
	}
	resetPage.show(s, w, r, form, err)
}

func (s *Site) confirmEmail(w http.ResponseWriter, r *http.Request, p *signin.Person) {
	token := r.FormValue("token")
	t, err := s.SignIn.Confirming(r.Context(), p, token)
	if err != nil {
		s.refuse(w, r, err)
		return
	}
	if r.Method == http.MethodPost {
		if err = s.SignIn.ConfirmEmail(r.Context(), p, token); err == nil {
			s.goTo(w, securityPath+"?done=confirmed")
			return
		}
	}
	confirmPage.show(s, w, r, confirmForm{Token: token, Email: t.Email}, err)
}
