package server

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/jaunt/jaunt/internal/demo"
)

// makeDemoFolder is the first step of a start, so that a stop removes the folder last.
func (s *Server) makeDemoFolder(context.Context) error {
	if !s.settings.Demo {
		return nil
	}
	folder, err := os.MkdirTemp("", "jaunt-demo-")
	if err != nil {
		return fmt.Errorf("make the demo's folder: %w", err)
	}
	s.onStop(func() error { return os.RemoveAll(folder) })
	s.settings.Data, s.settings.Database, s.settings.Warehouse, s.settings.NATS = folder, "", "", ""
	s.settings.Domains = append(slices.Clip(s.settings.Domains), demo.Domain)
	return nil
}

func (s *Server) fillDemo(ctx context.Context) error {
	if !s.settings.Demo {
		return nil
	}
	from := &s.services
	sample := &demo.Demo{
		Accounts: from.Accounts, Spaces: from.Spaces, Keys: from.Keys, Links: from.Links, Blocklist: from.Blocklist,
		Review: from.Review, Webhooks: from.Webhooks, Profiles: from.Profiles, Clicks: s.clicks, Places: s.places,
	}
	if err := sample.Fill(ctx); err != nil {
		return fmt.Errorf("make the demo's sample data: %w", err)
	}
	s.runUntilStop(ctx, sample.Trickle)
	s.log.Info("this is a demo: its data is a sample, and all that you add is removed at the stop")
	return nil
}
