package server

import (
	"context"
	"fmt"
	"slices"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/review"
	"github.com/jaunt/jaunt/internal/throttle"
	"github.com/jaunt/jaunt/internal/version"
)

// openBans comes before anything runs that looks at a link or a key.
func (s *Server) openBans(ctx context.Context) error {
	bans, links := account.NewBans(s.store), s.services.Links
	s.store.Subscribe(bans)
	links.Bans, s.services.Keys.Bans, s.visitors.Bans = bans, bans, bans
	links.Hold, links.Accounts = s.settings.Hold, s.spaces
	if err := bans.Load(ctx); err != nil {
		return fmt.Errorf("read the banned accounts: %w", err)
	}
	return nil
}

func (s *Server) startReview(ctx context.Context) error {
	service := &review.Service{
		Store: s.store, Links: s.services.Links, Spaces: s.services.Spaces, Accounts: s.spaces, Bans: s.services.Links.Bans,
		Standings: s.standings, Reporters: s.shared.Limiter("report", throttle.New(s.settings.ReportRate, 0)),
	}
	s.services.Review, s.pages.Review = service, service
	if s.settings.ReviewURL == "" {
		return nil
	}
	// The operator chose this URL. Needing outbound-allow for it would open the same network to every space's webhooks.
	near, err := outbound.ParseRanges([]string{"loopback", "private"})
	if err != nil {
		return err
	}
	outside := &review.Outside{
		Service: service, URL: s.settings.ReviewURL, Log: s.log,
		Client: outbound.New(outbound.Options{Allow: slices.Concat(near, s.settings.OutboundAllow), UserAgent: "Jaunt/" + version.String()}),
	}
	s.runOnWorkers(ctx, outside.Run)
	return nil
}
