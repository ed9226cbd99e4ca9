package redirect

import (
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/rarely"
)

// Elsewhere answers visitors on a node that leaves redirects to others. Its 503 lets a proxy try the next node, and
// tells nobody that a link is gone.
type Elsewhere struct {
	handler *Handler
	warning rarely.Gate
}

func (h *Handler) Elsewhere() *Elsewhere { return &Elsewhere{handler: h} }

func (e *Elsewhere) Wants(rawPath []byte) bool { return e.handler.Wants(rawPath) }

func (e *Elsewhere) Answer(req *listener.Request, resp *listener.Response) {
	e.handler.Observer.CountRefusal("wrong_role")
	if e.warning.Open(req.Now, time.Minute) {
		e.handler.Log.Warn("a visitor was sent to this node, which lacks the role redirect; check the proxy's routes")
	}
	unavailablePage.answer(req, resp)
}

func (e *Elsewhere) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodHead {
		asGet := *r
		asGet.Method, r = http.MethodGet, &asGet
	}
	listener.Adapt(e).ServeHTTP(w, r)
}
