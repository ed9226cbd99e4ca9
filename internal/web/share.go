package web

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/share"
)

// The page is the same for every token. Its script presents the token, and says so if that opens nothing.
func (s *Site) routeShare() {
	s.atHome("GET "+share.Path+"{token}", func(w http.ResponseWriter, r *http.Request) { s.showApp(w, r, "share.js", boot{}) })
}
