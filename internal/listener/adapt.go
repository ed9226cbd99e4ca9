package listener

import (
	"log/slog"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

var wrongMethod = func() *Response {
	resp := problem(http.StatusMethodNotAllowed, "method_not_allowed", "this path takes only GET and HEAD")
	resp.Header = append(resp.Header, Field{"Allow", "GET, HEAD"})
	return resp
}()

// RefuseMethod answers as Adapt does to a method other than GET and HEAD.
func RefuseMethod(resp *Response) {
	resp.Status, resp.Header, resp.Body = wrongMethod.Status, wrongMethod.Header, wrongMethod.Body
}

// Fail answers as the listener does when a handler panics.
func Fail(resp *Response) { *resp = *failed }

// Adapt gives the handler's answers to requests that reached net/http. Routing is the caller's job, so Wants is
// not asked. Methods other than GET and HEAD get 405.
func Adapt(h FastHandler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			respond(w, r, wrongMethod)
			return
		}
		req, log := requestFrom(r), slog.Default()
		if b, ok := r.Context().Value(bridgeKey{}).(*bridge); ok {
			req.Stripe, log = b.c.req.Stripe, b.c.server.opts.Log
		}
		out := outputs.Get().(*output)
		defer out.release()
		respond(w, r, askOrFail(out, h, req, log))
	})
}

func askOrFail(out *output, h FastHandler, req *Request, log *slog.Logger) (resp *Response) {
	defer func() {
		if cause := recover(); cause != nil {
			logPanic(log, cause)
			resp = failed
		}
	}()
	return out.ask(h, req)
}

func requestFrom(r *http.Request) *Request {
	var p parser
	for name, lines := range r.Header {
		for _, line := range lines {
			p.field([]byte(name), []byte(line))
		}
	}
	p.setTarget([]byte(originForm(r)))
	p.req.Head = r.Method == http.MethodHead
	p.req.Host = []byte(r.Host)
	p.req.Peer = parsePeer(r.RemoteAddr)
	p.req.Stripe = rand.Uint32()
	p.req.Now = time.Now()
	return &p.req
}

// originForm returns the path and query as sent, without the scheme and host of an absolute target.
func originForm(r *http.Request) string {
	target := r.RequestURI
	if target == "" {
		target = r.URL.RequestURI()
	}
	if strings.HasPrefix(target, "/") {
		return target
	}
	if _, rest, ok := strings.Cut(target, ":"); ok {
		target = rest
	}
	if rest, ok := strings.CutPrefix(target, "//"); ok {
		target = rest[strings.IndexAny(rest+"/", "/?"):]
	}
	return "/" + strings.TrimPrefix(target, "/")
}

func respond(w http.ResponseWriter, r *http.Request, resp *Response) {
	header := w.Header()
	header["Content-Type"] = nil // The fast path guesses none either.
	for _, f := range resp.Header {
		header.Add(f.Name, f.Value)
	}
	if len(resp.Location) > 0 {
		header.Set("Location", string(resp.Location))
	}
	if allowsBody(resp.Status) {
		header.Set("Content-Length", strconv.Itoa(len(resp.Body)))
	}
	w.WriteHeader(resp.Status)
	if allowsBody(resp.Status) && r.Method != http.MethodHead {
		_, _ = w.Write(resp.Body) // It fails only when the client is gone.
	}
}
