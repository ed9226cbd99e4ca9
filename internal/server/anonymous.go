package server

import (
	"context"
	"fmt"

	"github.com/jaunt/jaunt/internal/anonymous"
	"github.com/jaunt/jaunt/internal/throttle"
)

func (s *Server) startAnonymous(ctx context.Context) error {
	if !s.settings.AllowAnonymous {
		return nil
	}
	service := &anonymous.Service{
		Store: s.store, Spaces: s.services.Spaces, Links: s.services.Links, IDs: s.ids, Door: s.services.Door,
		PerAddress: s.shared.Limiter("anonymous", throttle.New(s.settings.AnonymousRate, 0)),
	}
	home, err := service.Home(ctx)
	if err != nil {
		return fmt.Errorf("prepare the space of anonymous links: %w", err)
	}
	s.log.Info("anyone may shorten URLs", "space", home.SpaceID, "account", home.AccountID)
	s.services.Anonymous, s.pages.Anonymous = service, service
	return nil
}
