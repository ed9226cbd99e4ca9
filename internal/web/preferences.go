package web

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/locale"
)

// themeCookie is set by the dashboard.
const themeCookie = "jaunt_theme"

// themeOf is "light", "dark", or empty to follow the system.
func themeOf(r *http.Request) string {
	if c, err := r.Cookie(themeCookie); err == nil && (c.Value == "light" || c.Value == "dark") {
		return c.Value
	}
	return ""
}

type languageLink struct {
	Language locale.Language
	// Query is relative, so it holds behind any base path.
	Query string
}

// switcher links to the same page in each language. It is empty where opening the address again would not bring the
// page back: recovery codes and a visitor's new short link are shown only once, and a provider's answer works once.
func (s *Site) switcher(r *http.Request, refused bool) (links []languageLink) {
	if r.URL.Path == CallbackPath {
		return nil
	}
	query := r.URL.Query()
	if r.Method == http.MethodPost {
		if _, pattern := s.mux.Handler(&http.Request{Method: http.MethodGet, URL: r.URL}); !refused || pattern == "/" {
			return nil
		}
		if next := ownPage(r.PostForm.Get("next")); next != homePath {
			query.Set("next", next)
		}
	}
	for _, l := range locale.All {
		query.Set(locale.Parameter, l.String())
		links = append(links, languageLink{l, "?" + query.Encode()})
	}
	return links
}
