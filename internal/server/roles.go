package server

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/jaunt/jaunt/internal/api"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/web"
)

// visitorHandler answers requests for codes, on the fast path and off it.
type visitorHandler interface {
	listener.FastHandler
	http.Handler
}

func (s *Server) visitorsOfRole() visitorHandler {
	if s.settings.Roles.Redirect {
		return s.visitors
	}
	return s.visitors.Elsewhere()
}

// checkRole lets API nodes serve visitors' pages too, so that a proxy may send all of /-/ there.
func (s *Server) checkRole(kind traffic) error {
	switch roles := s.settings.Roles; {
	case kind == aboutNode, roles.API, kind == visitorPage && roles.Redirect:
		return nil
	case kind == visitorPage:
		return s.lacksRole("redirect")
	}
	return s.lacksRole("api")
}

func (s *Server) lacksRole(needed string) error {
	return fault.Outage("wrong_role", fmt.Sprintf("this needs a node with the role %s, and this one has only %s", needed, s.settings.Roles), nil)
}

// admit passes on the requests for Jaunt's own paths that this node has the role and the room for.
func (s *Server) admit(own http.Handler, operations *api.API, site *web.Site) http.Handler {
	gates := s.gates()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		kind := trafficOf(r.URL.Path)
		err := s.checkRole(kind)
		if gate := gates[kind]; err == nil && gate != nil {
			if err = gate.Enter(r.Context()); err == nil {
				defer gate.Leave()
			}
		}
		switch {
		case err == nil:
			own.ServeHTTP(w, r)
		case kind == visitorPage, kind == memberPage:
			site.Refuse(w, r, err)
		default:
			w.Header().Set("Cache-Control", "no-store")
			operations.Refuse(w, err)
		}
	})
}

// urlForCommands is where commands beside the data folder send the administrator's key, so never over a network in clear.
func (s *Server) urlForCommands() string {
	if !s.settings.Roles.API && strings.HasPrefix(s.baseURL, "https://") {
		return s.baseURL
	}
	return s.localURL
}
