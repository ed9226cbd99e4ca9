package redirect

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/listener"
)

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	listener.Adapt(h).ServeHTTP(w, r)
}
