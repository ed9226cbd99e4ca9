package server

import (
	"context"

	"github.com/jaunt/jaunt/internal/cache"
	"github.com/jaunt/jaunt/internal/profile"
)

func (s *Server) startProfiles(context.Context) error {
	memory := cache.NewProfiles(s.store, s.budget.profiles)
	s.store.Subscribe(memory)
	s.onStop(memory.Close)
	service := &profile.Service{Store: s.store, Memory: memory, Spaces: s.services.Spaces, Links: s.services.Links}
	s.services.Profiles, s.pages.Profiles = service, service
	return nil
}
