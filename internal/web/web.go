// Package web serves Jaunt's own pages below /-/, and spaces' pages at /@handle. They only translate: rules live in the services.
package web

import (
	"log/slog"
	"net/http"
	"net/url"

	"github.com/jaunt/jaunt/internal/agent"
	"github.com/jaunt/jaunt/internal/anonymous"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/locale"
	"github.com/jaunt/jaunt/internal/oidc"
	"github.com/jaunt/jaunt/internal/profile"
	"github.com/jaunt/jaunt/internal/proxy"
	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/review"
	"github.com/jaunt/jaunt/internal/signin"
)

const maxFormBytes = 64 << 10

var (
	errNoPage    = fault.New(fault.NotFound, "no_such_path", "there is no such page")
	errCrossSite = fault.New(fault.Forbidden, "cross_site", "the form was sent from another site")
)

type Services struct {
	Facts
	SignIn *signin.Service
	// Provider is nil without an OpenID Connect provider.
	Provider *oidc.Provider
	Domains  *domain.Directory
	Agents   *agent.Classifier
	Review   *review.Service
	Profiles *profile.Service
	// Anonymous is nil unless links may be made without an account.
	Anonymous *anonymous.Service
}

type Site struct {
	Services
	// basePath is that of the base URL, without a final slash.
	basePath string
	trust    *proxy.Trust
	log      *slog.Logger
	mux      *http.ServeMux
	origins  *http.CrossOriginProtection
	outages  rarely.Gate
}

func New(services Services, baseURL string, trust *proxy.Trust, log *slog.Logger) *Site {
	base, _ := url.Parse(baseURL) // The settings have checked it.
	s := &Site{
		Services: services, basePath: base.EscapedPath(), trust: trust, log: log,
		mux: http.NewServeMux(), origins: proxy.SameOrigin(baseURL),
	}
	s.mux.HandleFunc("GET /-/assets/{name}", s.asset)
	s.routeDashboard()
	s.routeSignIn()
	s.routeShare()

	s.routeReview()

	s.routeAnonymous()
	s.mux.HandleFunc("/", s.elsewhere)
	return s
}

// ServeHTTP lets no form from another site through, and has r.PostForm and the language ready for the handlers.
func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r = r.WithContext(locale.With(r.Context(), locale.Adopt(w, r, s.basePath)))
	if s.origins.Check(r) != nil {
		s.refuse(w, r, errCrossSite)
		return
	}
	if r.Method == http.MethodPost {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		if r.ParseForm() != nil {
			s.refuse(w, r, fault.New(fault.Unreadable, "unreadable_form", "the form cannot be read, or is larger than 64 KiB"))
			return
		}
	}
	s.mux.ServeHTTP(w, r)
}

// goTo sends the browser on to a path such as /-/sign-in.
func (s *Site) goTo(w http.ResponseWriter, path string) { leave(w, s.basePath+path) }

func leave(w http.ResponseWriter, address string) {
	w.Header().Set("Location", address)
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(http.StatusSeeOther)
}
