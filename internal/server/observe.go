package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/jaunt/jaunt/internal/api"
	"github.com/jaunt/jaunt/internal/observe"
	"github.com/jaunt/jaunt/internal/shlink"
	"github.com/jaunt/jaunt/internal/tracing"
	"github.com/jaunt/jaunt/internal/version"
	"github.com/jaunt/jaunt/internal/yourls"
)

func (s *Server) startObserving(ctx context.Context) (err error) {
	s.log = observe.WithIDs(s.log)
	s.observer = &observe.Observer{CallRatio: s.settings.TraceRatio, VisitRatio: s.settings.TraceRedirectRatio}
	if s.settings.LogRequests {
		s.observer.RequestLog = s.log
	}
	if s.settings.Roles.API {
		s.observer.Expect(observe.Route{Protocol: observe.HTTP, Name: "POST " + api.Prefix + "/links"})
	}
	if s.settings.TraceEndpoint == "" {
		return nil
	}
	s.traces, err = tracing.Start(ctx, tracing.Options{URL: s.settings.TraceEndpoint, Header: s.settings.TraceHeaders, Version: version.String(), Log: s.log})
	if err != nil {
		return fmt.Errorf("prepare the traces, with OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	s.observer.Tracer = s.traces.Tracer
	s.warnOnStop("the last spans were not sent", s.traces.Close)
	return nil
}

// observed names each request for one of Jaunt's own paths by its operation, or else by its class.
func (s *Server) observed(own http.Handler, operations *api.API) http.Handler {
	return s.observer.Handler(own, func(r *http.Request) observe.Route {
		route := observe.Route{Protocol: observe.HTTP, Name: "page"}
		switch path := r.URL.Path; {
		case path == api.Prefix+"/openapi.json":
		case strings.HasPrefix(path, api.Prefix+"/"):
			route.Name = operations.RouteOf(r)
		case strings.HasPrefix(path, "/api/segment/"):
			route.Name = "segment"
		case strings.HasPrefix(path, api.SharedPrefix+"/"):
			route.Name = "shared"
		case shlink.Serves(path):
			route.Name = "shlink"
		case path == yourls.Path:
			route.Name = "yourls"
		case trafficOf(path) == aboutNode:
			route.Name, route.Quiet = "node", true
		}
		return route
	}, s.log)
}
