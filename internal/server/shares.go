package server

import (
	"context"

	"github.com/jaunt/jaunt/internal/share"
)

func (s *Server) startShares(context.Context) error {
	services := &s.services
	services.Shares = share.New(share.Options{
		Store: s.store, Keys: services.Keys, Spaces: services.Spaces, Stats: services.Stats, BaseURL: s.baseURL,
	})
	return nil
}
