package redirect

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/listener"
)

// maxFormBytes holds the longest password and a referrer, escaped.
const maxFormBytes = 32 << 10

// ServeHTTP answers the visitors whom the listener's fast path leaves to net/http.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		listener.Adapt(h).ServeHTTP(w, r)
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	// A form that cannot be read is taken for an empty one, and the visitor is asked again.
	_ = r.ParseMultipartForm(maxFormBytes)
	asGet := *r
	asGet.Method = http.MethodGet
	listener.Adapt(posting{h, r}).ServeHTTP(w, &asGet)
}

type posting struct {
	*Handler
	request *http.Request
}

func (p posting) Answer(req *listener.Request, resp *listener.Response) {
	p.answer(req, p.request, resp)
}

// takesMethod allows a form for a guarded link, and any method where the status asks the client to repeat it.
func takesMethod(route *link.Route, method string) bool {
	switch {
	case route == nil:
		return false
	case route.Deleted:
		return method == http.MethodPost
	case route.Smart == nil:
		return false
	case route.Smart.Guarded():
		return method == http.MethodPost
	}
	return route.Smart.HTTPStatus() == http.StatusTemporaryRedirect || route.Smart.HTTPStatus() == http.StatusPermanentRedirect
}
