package web

import (
	"cmp"
	"encoding/base64"
	"html/template"
	"net/http"
	"strconv"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/qr"
	"github.com/jaunt/jaunt/internal/signin"
)

const (
	securityPath  = "/-/security"
	enrolmentPath = "/-/security/authenticator"
)

type securityForm struct {
	Username, Email, TypedEmail string
	// Open is the part whose form was refused, and Done the change that has just been made.
	Open, Done                 string
	HasPassword, TwoStep, Mail bool
	RecoveryCodes              int
	Provider                   string
	Connected                  bool
	Sessions                   []signin.Session
	Present                    string
}

type enrolmentForm struct {
	Secret string
	QR     template.URL
}

var (
	securityPage  = newPage[securityForm]("security")
	enrolmentPage = newPage[enrolmentForm]("enrolment")
	recoveryPage  = newPage[[]string]("recovery")
)

// The API changes no credentials, so neither a leaked key nor a script on a page can take an account over.
func (s *Site) routeSecurity() {
	s.signedIn("GET "+securityPath, func(w http.ResponseWriter, r *http.Request, p *signin.Person) { s.showSecurity(w, r, p, nil) })
	s.signedIn("POST "+securityPath, s.changeSecurity)
	s.signedIn(enrolmentPath, s.enrol)
}

func (s *Site) usernameOf(r *http.Request, p *signin.Person) (string, error) {
	found, err := account.Find(r.Context(), s.SignIn.Keys.Accounts, p.AccountID)
	if err != nil {
		return "", err
	}
	return cmp.Or(found.Username, strconv.FormatInt(found.ID, 10)), nil
}

func (s *Site) showSecurity(w http.ResponseWriter, r *http.Request, p *signin.Person, problem error) {
	c := &p.Credentials
	form := securityForm{
		Email: c.Email, TypedEmail: cmp.Or(r.PostFormValue("email"), c.Email), Open: r.PostFormValue("change"),
		HasPassword: c.PasswordHash != "", TwoStep: c.TwoStep.On(), RecoveryCodes: len(c.TwoStep.Recovery),
		Mail: s.SignIn.Mail != nil, Provider: s.providerName(), Present: p.Session.Hash,
	}
	if problem == nil {
		form.Done = r.FormValue("done")
	}
	var nameErr, sessionsErr, providerErr error
	form.Username, nameErr = s.usernameOf(r, p)
	form.Sessions, sessionsErr = s.SignIn.Sessions(r.Context(), p)
	if s.Provider != nil {
		form.Connected, providerErr = s.SignIn.Connected(r.Context(), p.AccountID, s.Provider.Issuer)
	}
	securityPage.show(s, w, r, form, cmp.Or(problem, nameErr, sessionsErr, providerErr))
}

func (s *Site) changeSecurity(w http.ResponseWriter, r *http.Request, p *signin.Person) {
	ctx, from, current := r.Context(), s.browser(r), r.PostFormValue("current")
	change := r.PostFormValue("change")
	next := securityPath + "?done=" + change
	var err error
	switch change {
	case "password":
		err = s.SignIn.ChangePassword(ctx, p, from, current, r.PostFormValue("password"))
	case "email":
		if err = s.SignIn.ChangeEmail(ctx, p, from, current, r.PostFormValue("email")); r.PostFormValue("email") == "" {
			next = securityPath
		}
	case "two_step_on":
		next, err = enrolmentPath, s.SignIn.BeginTwoStep(ctx, p, from, current)
	case "two_step_off":
		err = s.SignIn.EndTwoStep(ctx, p, from, current)
	case "session":
		err = s.SignIn.SignOut(ctx, p, r.PostFormValue("session"))
	case "sessions":
		err = s.SignIn.SignOutOthers(ctx, p)
	case "provider":
		if err = s.SignIn.Confirm(ctx, p, from, current); err == nil {
			s.askProvider(w, r, errand{Connect: p.Session.Hash})
			return
		}
	default:
		err = errNoPage
	}
	if err != nil {
		s.showSecurity(w, r, p, err)
		return
	}
	s.goTo(w, next)
}

func (s *Site) enrol(w http.ResponseWriter, r *http.Request, p *signin.Person) {
	form, err := s.enrolmentOf(r, p)
	if err != nil {
		s.showSecurity(w, r, p, err)
		return
	}
	if r.Method == http.MethodPost {
		var recovery []string
		if recovery, err = s.SignIn.FinishTwoStep(r.Context(), p, r.PostFormValue("code")); err == nil {
			recoveryPage.show(s, w, r, recovery, nil)
			return
		}
	}
	enrolmentPage.show(s, w, r, form, err)
}

func (s *Site) enrolmentOf(r *http.Request, p *signin.Person) (form enrolmentForm, err error) {
	username, err := s.usernameOf(r, p)
	if err != nil {
		return form, err
	}
	secret, address, err := s.SignIn.Enrolment(p, username)
	if err != nil {
		return form, err
	}
	image, err := qr.Draw(address, qr.Style{Size: 440, Margin: 4})
	return enrolmentForm{Secret: secret, QR: template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(image.Data))}, err
}
