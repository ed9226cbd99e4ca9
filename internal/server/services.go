package server

import (
	"context"
	"fmt"
	"runtime"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/agent"
	"github.com/jaunt/jaunt/internal/api"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/cache"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/password"
	"github.com/jaunt/jaunt/internal/proxy"
	"github.com/jaunt/jaunt/internal/redirect"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/web"
)

type serviceParts struct {
	services api.Services
	visitors *redirect.Handler
	pages    web.Services
}

// openCaches subscribes each cache before it reads anything, so that no change falls in between.
func (s *Server) openCaches(ctx context.Context) error {
	s.routes = cache.NewRoutes(s.routeSource(), s.budget.routes, s.log)
	s.store.Subscribe(s.routes)
	if s.settings.Roles.Redirect {
		s.routes.Start(ctx)
	}
	s.onStop(s.routes.Close)

	s.keys = cache.NewKeys(s.store, s.budget.keys)
	s.store.Subscribe(s.keys)
	s.onStop(s.keys.Close)

	s.spaces = cache.NewSpaces(s.spaceSource(), s.budget.spaces)
	s.store.Subscribe(s.spaces)
	s.spaces.Start(ctx, s.log)
	s.onStop(s.spaces.Close)

	s.standings = cache.NewStandings(s.store)
	s.store.Subscribe(s.standings)
	return s.standings.Load(ctx)
}

func (s *Server) buildServices(context.Context) error {
	codes, err := code.NewGenerator(s.secrets.Codes)
	if err != nil {
		return err
	}
	spaces := &space.Service{Store: s.store, Memory: s.spaces, Accounts: s.spaces, IDs: s.ids}
	links := &link.Service{
		Store: s.store, Guard: spaces, Domains: s.domains, IDs: s.ids, Codes: codes, Counters: s.clicks,
		Policy: link.Policy{
			DefaultExpiry: s.settings.DefaultExpiry, MaxExpiry: s.settings.MaxExpiry, Schemes: s.settings.Schemes,
			KnowsCities: len(s.settings.GeoIP) > 0,
		},
		Passwords: password.NewHasher(s.budget.passwords, runtime.GOMAXPROCS(0)/2),
		Audience:  &link.Audience{Agents: agent.NewClassifier(), Places: s.places, Key: s.secrets.Visitors},
	}
	s.services = api.Services{
		Keys:      &apikey.Service{Store: s.store, Memory: s.keys, Accounts: s.spaces, Spaces: spaces, IDs: s.ids},
		Accounts:  &account.Service{Store: s.store, Memory: s.spaces, IDs: s.ids},
		Sequences: &sequence.Service{Store: s.store, IDs: s.ids, Open: s.settings.OpenSequences},
		Names:     &name.Service{Store: s.store, IDs: s.ids},
		Spaces:    spaces,
		Domains:   s.domainService(spaces),
		Links:     links,
		Jobs:      link.NewJobs(links, s.store, s.log),
		Status:    s.status,
		Observer:  s.observer,
		BodyBytes: s.budget.bodies,
	}
	s.store.Subscribe(s.services.Names)
	return nil
}

func (s *Server) buildVisitors(context.Context) error {
	trust, err := proxy.ParseTrust(s.settings.TrustedProxies)
	if err != nil {
		return fmt.Errorf("trusted-proxies: %w", err)
	}
	links := s.services.Links
	s.visitors = &redirect.Handler{
		Domains: s.domains, Routes: s.routes, Standings: s.standings, CatchUp: s.boundCatchUps(s.store.CatchUp()),
		Clicks: s.clicks, Trust: trust, Audience: links.Audience, Observer: s.observer, Log: s.log,
		Gates: redirect.Gates{Passwords: s.linkPasswordGuard(), Spend: links.Spend},
	}
	return nil
}
