package web

import (
	"html/template"
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/locale"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/signin"
)

// appPolicy lets no text become markup or script, even if the app should pass it to the wrong place.
const appPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'; " +
	"form-action 'self'; frame-ancestors 'none'; base-uri 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Facts are what the dashboard must know of the server's settings.
type Facts struct {
	// A period of 0 is never.
	DefaultExpiry, MaxExpiry time.Duration
	Demo                     bool
	// Region is 0 without regions.
	Region region.ID
}

// boot is dashboard/src/boot.ts.
type boot struct {
	Base          string `json:"base"`
	BaseURL       string `json:"baseURL"`
	Account       int64  `json:"account"`
	Username      string `json:"username"`
	Admin         bool   `json:"admin"`
	DefaultExpiry int64  `json:"defaultExpiry"`
	MaxExpiry     int64  `json:"maxExpiry"`
	Mail          bool   `json:"mail"`
	Registration  string `json:"registration"`
	Demo          bool   `json:"demo"`
	Region        int64  `json:"region"`
}

type shell struct {
	Boot          boot
	Script, Theme string
}

var shellTemplates = locale.NewTemplates("shell.html", func(t *template.Template) (*template.Template, error) {
	return t.ParseFS(files, "pages/shell.html")
})

// The app in dashboard/ draws every one of these paths, and asks the API for all that it shows.
func (s *Site) routeDashboard() {
	for _, path := range []string{"{$}", "new", "account", "spaces/", "admin/"} {
		s.signedIn("GET "+homePath+path, s.dashboard)
	}
	s.mux.HandleFunc("GET /-/app/{name}", s.bundled)
}

func (s *Site) dashboard(w http.ResponseWriter, r *http.Request, p *signin.Person) {
	own, err := account.Find(r.Context(), s.SignIn.Keys.Accounts, p.AccountID)
	if err != nil {
		s.refuse(w, r, err)
		return
	}
	s.showApp(w, r, "app.js", boot{
		Account: own.ID, Username: own.Username, Admin: p.Admin, Mail: s.SignIn.Mail != nil, Registration: string(s.SignIn.Registration),
		DefaultExpiry: int64(s.DefaultExpiry / time.Second), MaxExpiry: int64(s.MaxExpiry / time.Second), Region: int64(s.Region),
	})
}

// showApp answers with the empty page in which a script of the bundle starts.
func (s *Site) showApp(w http.ResponseWriter, r *http.Request, script string, b boot) {
	b.Base, b.BaseURL, b.Demo = s.basePath, s.SignIn.BaseURL, s.Demo
	setPageHeaders(w, r, appPolicy)
	_ = shellTemplates[locale.From(r.Context())]().Execute(w, shell{Boot: b, Script: script, Theme: themeOf(r)}) // It fails only when the client is gone.
}
