package api

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/observe"
	"github.com/jaunt/jaunt/internal/proxy"
)

const spacePath = Prefix + "/spaces/"

var foundHeader = []listener.Field{
	{Name: "Content-Type", Value: "application/json"},
	{Name: "Cache-Control", Value: noStore[0]},
	{Name: "X-Content-Type-Options", Value: noSniff[0]},
}

// Fast lets the listener's strict reader answer GET /spaces/{id}, where net/http would cost several times the look-up.
// It leaves other paths to the visitors' handler.
func (a *API) Fast(visitors listener.FastHandler) listener.FastHandler {
	route := a.RouteOf(&http.Request{Method: http.MethodGet, URL: &url.URL{Path: spacePath + "1"}})
	return &fast{a, visitors, observe.Route{Protocol: observe.HTTP, Name: route}}
}

type fast struct {
	api      *API
	visitors listener.FastHandler
	route    observe.Route
}

func (f *fast) Wants(path []byte) bool { return f.visitors.Wants(path) || namesSpace(path) }

// namesSpace takes only a path that needs neither decoding nor cleaning.
func namesSpace(path []byte) bool {
	rest, below := bytes.CutPrefix(path, []byte(spacePath))
	return below && len(rest) > 0 && rest[0] != '.' && !bytes.ContainsAny(rest, "/%")
}

func (f *fast) Answer(req *listener.Request, resp *listener.Response) {
	if !namesSpace(req.Path) {
		f.visitors.Answer(req, resp)
		return
	}
	request := new(observe.Request)
	f.api.Observer.Begin(context.Background(), request, f.route, observe.Origin{ID: string(req.RequestID), TraceParent: string(req.TraceParent)}, req.Now)
	defer func() {
		if cause := recover(); cause != nil {
			observe.LogPanic(request, f.api.log, cause)
			listener.Fail(resp)
		}
		resp.Header = append(slices.Clip(resp.Header), listener.Field{Name: observe.IDHeader, Value: request.ID()})
		request.End(resp.Status)
	}()
	from, _ := f.api.Trust.Visitor(req.Peer, proxy.Headers{
		ForwardedFor: req.ForwardedFor, Forwarded: req.Forwarded, RealIP: req.RealIP, CloudflareIP: req.CloudflareIP,
	})
	e := f.api.enter(request, from, Proof{Authorization: string(req.Authorization), Cookie: string(req.Cookie)}, false)
	if e.refusal != nil || len(req.Query) > 0 || f.api.lookUp(request, req, resp, &e) != nil {
		f.api.replay(request, req, resp, e)
	}
}

func (a *API) lookUp(ctx context.Context, req *listener.Request, resp *listener.Response, e *entry) error {
	found, err := a.Spaces.Get(ctx, e.caller, spaceRef(string(req.Path[len(spacePath):])))
	if err != nil {
		return err
	}
	resp.Header = foundHeader
	if fields := e.rateFields(); fields != nil {
		resp.Header = append(fields, foundHeader...)
	}
	resp.Body, err = json.Marshal(new(spaceOf(found, a.Provisional.Handle(ctx, found))))
	return err
}

// replay gives a request that has parameters, or is refused, to the operation itself, so that both ways answer alike.
func (a *API) replay(ctx context.Context, req *listener.Request, resp *listener.Response, e entry) {
	w := &recorder{resp: resp, header: http.Header{}}
	resp.Header, resp.Body = nil, nil
	a.serve(w, (&http.Request{
		Method: http.MethodGet, URL: &url.URL{Path: string(req.Path), RawQuery: string(req.Query)},
		Header: http.Header{}, Body: http.NoBody,
	}).WithContext(ctx), e)
	for name, values := range w.header {
		resp.Header = append(resp.Header, listener.Field{Name: name, Value: values[0]})
	}
}

type recorder struct {
	resp   *listener.Response
	header http.Header
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.resp.Status = status }

func (r *recorder) Write(p []byte) (int, error) {
	r.resp.Body = append(r.resp.Body, p...)
	return len(p), nil
}
