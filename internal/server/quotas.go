package server

import (
	"context"
	"fmt"

	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/door"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/throttle"
)

func (s *Server) startQuotas(ctx context.Context) error {
	limits, services, trust := &s.settings.Limits, &s.services, s.visitors.Trust
	quotas := quota.New(s.store, services.Spaces, services.Accounts, limits.SpaceQuotas, limits.AccountQuotas)
	s.store.Subscribe(quotas)
	if err := quotas.Start(ctx); err != nil {
		return fmt.Errorf("prepare the quotas: %w", err)
	}
	services.Quotas, services.Links.Quotas, services.Domains.Quotas = quotas, quotas, quotas
	s.warnOnStop("some unused API calls will count against their quotas", quotas.Close)
	s.runUntilStop(ctx, func(ctx context.Context) { quotas.Run(ctx, s.log) })

	services.Trust = trust
	services.Door = &door.Door{
		Keys: services.Keys, Quotas: quotas, AdminKeyHash: s.secrets.AdminKeyHash,
		PerKey: throttle.New(limits.KeyRate, 0), PerAddress: throttle.New(limits.AddressRate, 0),
		Failures: throttle.NewStrikes(limits.WrongKeyRate, 0, trust, s.log.With("setting", "wrong-key-rate")),
	}
	if s.settings.AdminKey != "" {
		services.Door.AdminKeyHash = apikey.Hash(s.settings.AdminKey)
	}
	s.visitors.Guesses = throttle.NewStrikes(limits.MissRate, limits.MissBlock, trust, s.log.With("setting", "miss-rate"))
	return nil
}
