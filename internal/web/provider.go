package web

import (
	"cmp"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/oidc"
	"github.com/jaunt/jaunt/internal/signin"
)

const (
	// CallbackPath is where the provider sends the browser back to.
	CallbackPath   = "/-/oidc/callback"
	errandName     = "oidc"
	errandLifetime = 15 * time.Minute
)

// errand is why the browser has gone to the provider. It keeps it in a sealed cookie, so the server stores nothing.
type errand struct {
	oidc.Attempt
	Next, Invitation string
	// Connect is the hash of the session that wants the login for its account.
	Connect string
}

func (s *Site) routeProvider() {
	s.atHome("POST /-/oidc", func(w http.ResponseWriter, r *http.Request) {
		s.askProvider(w, r, errand{Next: ownPage(r.PostFormValue("next")), Invitation: r.PostFormValue("token")})
	})
	s.atHome("GET "+CallbackPath, func(w http.ResponseWriter, r *http.Request) {
		e, err := s.takeErrand(w, r)
		if err == nil {
			err = s.hearProvider(w, r, e)
		}
		if err != nil {
			form := s.signInForm(r)
			form.Next = ownPage(e.Next)
			signInPage.show(s, w, r, form, err)
		}
	})
}

func (s *Site) askProvider(w http.ResponseWriter, r *http.Request, e errand) {
	if s.Provider == nil {
		s.refuse(w, r, errNoPage)
		return
	}
	address, attempt, err := s.Provider.Begin(r.Context())
	var packed []byte
	if e.Attempt = attempt; err == nil {
		packed, err = json.Marshal(e, jsontext.AllowInvalidUTF8(true))
	}
	if err != nil {
		signInPage.show(s, w, r, s.signInForm(r), err)
		return
	}
	s.SignIn.Cookie.Sibling(errandName).Set(w, s.SignIn.Seal(errandName, string(packed), errandLifetime), errandLifetime)
	leave(w, address)
}

// takeErrand gives the zero errand, which no answer fits, if the browser has none.
func (s *Site) takeErrand(w http.ResponseWriter, r *http.Request) (e errand, err error) {
	cookie := s.SignIn.Cookie.Sibling(errandName)
	cookie.Clear(w)
	if packed, ok := s.SignIn.Unseal(errandName, cookie.Of(r)); ok {
		err = json.Unmarshal([]byte(packed), &e)
	}
	return e, err
}

func (s *Site) hearProvider(w http.ResponseWriter, r *http.Request, e errand) error {
	if s.Provider == nil {
		return errNoPage
	}
	ctx := r.Context()
	proof, err := s.Provider.Finish(ctx, e.Attempt, r.URL.Query())
	if err != nil {
		return err
	}
	if e.Connect != "" {
		return s.connect(w, r, e.Connect, proof)
	}
	var offer *signin.Offer
	if e.Invitation != "" {
		if offer, err = s.SignIn.Offer(ctx, e.Invitation); err != nil {
			return err
		}
	}
	entry, err := s.SignIn.SignInProved(ctx, s.browser(r), proof, offer)
	if err != nil {
		return err
	}
	if offer != nil {
		// The invitation is still open if the login had an account already.
		e.Next = landing(offer)
		if _, err := s.SignIn.Offer(ctx, e.Invitation); err == nil {
			e.Next = joinPath(e.Invitation)
		}
	}
	s.enter(w, &entry, e.Next)
	return nil
}

func (s *Site) connect(w http.ResponseWriter, r *http.Request, sessionHash string, proof *oidc.Proof) error {
	p, err := s.SignIn.Identify(r.Context(), s.SignIn.Cookie.Of(r))
	if err != nil || p.Session.Hash != sessionHash {
		return cmp.Or[error](err, oidc.ErrStrayAnswer)
	}
	if err := s.SignIn.Connect(r.Context(), &p, proof); err != nil {
		s.showSecurity(w, r, &p, err)
		return nil
	}
	s.goTo(w, securityPath+"?done=provider")
	return nil
}
