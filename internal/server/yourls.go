package server

import (
	"context"
	"net/http"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/yourls"
	"github.com/jaunt/jaunt/internal/yourlstoken"
)

func (s *Server) startYourls(context.Context) (err error) {
	services := &s.services
	services.YourlsTokens, err = yourlstoken.New(s.store, services.Keys, s.secrets.Codes[:], services.Door.Failures)
	return err
}

func (s *Server) mountYourls(own *http.ServeMux) {
	services := &s.services
	own.Handle(yourls.Path, &yourls.Handler{
		Links: services.Links, Rankings: link.NewRankings(services.Links, s.store), Tokens: services.YourlsTokens,
		Door: services.Door, Trust: services.Trust, Log: s.log,
	})
}
