package web

import (
	"net/http"
	"time"
)

// shortenForm has a ShortURL once the link is made. Waiting says that it does not redirect yet.
type shortenForm struct {
	URL, ShortURL string
	Expiry        time.Time
	Waiting       bool
}

var shortenPage = newPage[shortenForm]("shorten")

func (s *Site) routeAnonymous() {
	if s.Anonymous == nil {
		return
	}
	s.mux.HandleFunc("GET /-/shorten", func(w http.ResponseWriter, r *http.Request) { shortenPage.show(s, w, r, shortenForm{}, nil) })
	s.mux.HandleFunc("POST /-/shorten", s.shorten)
}

func (s *Site) shorten(w http.ResponseWriter, r *http.Request) {
	form := shortenForm{URL: r.PostForm.Get("url")}
	made, _, err := s.Anonymous.Shorten(r.Context(), s.trust.AddressOf(r), form.URL)
	if err == nil {
		form = shortenForm{URL: made.URL, ShortURL: made.ShortURL, Expiry: made.ExpiresAt, Waiting: !made.Status.Redirects()}
	}
	shortenPage.show(s, w, r, form, err)
}
