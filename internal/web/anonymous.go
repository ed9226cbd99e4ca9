package web

import "net/http"

// shortenForm has a ShortURL once the link is made. Waiting says that it does not redirect yet.
type shortenForm struct {
	URL, ShortURL, Expiry string
	Waiting               bool
}

var shortenPage = newPage[shortenForm]("shorten")

func (s *Site) routeAnonymous() {
	if s.Anonymous == nil {
		return
	}
	s.mux.HandleFunc("GET /-/shorten", func(w http.ResponseWriter, _ *http.Request) { shortenPage.show(s, w, shortenForm{}, nil) })
	s.mux.HandleFunc("POST /-/shorten", s.shorten)
}

func (s *Site) shorten(w http.ResponseWriter, r *http.Request) {
	form := shortenForm{URL: r.PostForm.Get("url")}
	made, _, err := s.Anonymous.Shorten(r.Context(), s.trust.AddressOf(r), form.URL)
	if err == nil {
		form = shortenForm{URL: made.URL, ShortURL: made.ShortURL, Waiting: !made.Status.Redirects()}
		if !made.ExpiresAt.IsZero() {
			form.Expiry = made.ExpiresAt.UTC().Format("2 January 2006, 15:04 MST")
		}
	}
	shortenPage.show(s, w, form, err)
}
