package server

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/checkup"
	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/version"
)

func (s *Server) startCheckups(ctx context.Context) error {
	if !s.settings.Roles.Worker || !s.settings.FetchTitles && s.settings.CheckLinks == 0 {
		return nil
	}
	options := checkup.Options{
		Store: s.store, Pacer: checkup.NewPacer(time.Second), Log: s.log, Blocked: s.services.Links.IsStopped,
		Client: outbound.New(outbound.Options{
			Allow: s.settings.OutboundAllow, UserAgent: "Mozilla/5.0 (compatible; JauntBot/" + version.String() + ")",
		}),
		Barred: s.isBarred,
	}
	if s.settings.FetchTitles {
		titles := checkup.NewTitles(options, time.Minute)
		s.store.Subscribe(titles)
		s.runUntilStop(ctx, titles.Run)
	}
	if s.settings.CheckLinks > 0 {
		s.runUntilStop(ctx, checkup.NewHealth(options, s.settings.CheckLinks).Run)
	}
	return nil
}
