package server

import (
	"context"

	"github.com/jaunt/jaunt/internal/audit"
	"github.com/jaunt/jaunt/internal/conflict"
	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/version"
	"github.com/jaunt/jaunt/internal/webhook"
)

// openWebhooks comes before the domains and the clicks, so that it hears of what their start and their stop bring.
func (s *Server) openWebhooks(ctx context.Context) error {
	s.webhooks = webhook.New(webhook.Options{
		Store: s.store, Barred: s.isBarred, Log: s.log,
		Client: outbound.New(outbound.Options{Allow: s.settings.OutboundAllow, UserAgent: "Jaunt-Webhooks/" + version.String()}),
		Host:   s.hostOf, Conflicts: &conflict.Service{Store: s.store, Host: s.hostOf},
	})
	s.store.Subscribe(s.webhooks)
	s.store.FillOutbox(s.webhooks.Select)
	s.warnOnStop("the last clicks were not queued for webhooks", s.webhooks.QueueClicks)
	return s.webhooks.Load(ctx)
}

func (s *Server) hostOf(domainID int64) string {
	if home := s.domains.ByID(domainID); home != nil {
		return home.Host
	}
	return ""
}

func (s *Server) isBarred(spaceID int64) bool {
	banned, reclaimed := s.standings.Of(spaceID)
	return banned || reclaimed
}

func (s *Server) startEvents(ctx context.Context) error {
	s.webhooks.Guard = s.services.Spaces
	s.services.Webhooks, s.services.Audit = s.webhooks, &audit.Service{Store: s.store, Guard: s.services.Spaces}
	s.runUntilStop(ctx, s.webhooks.KeepQueueingClicks)
	s.runOnWorkers(ctx, s.webhooks.Run)
	if retention := s.settings.AuditRetention; retention > 0 {
		s.runOnOneWorker(ctx, "trim-audit", firstTrimAfter, func(ctx context.Context) { s.services.Audit.KeepTrimming(ctx, retention, s.log) })
	}
	return nil
}
