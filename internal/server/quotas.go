package server

import (
	"context"
	"fmt"
	"time"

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
		PerKey:     s.shared.Limiter("key", throttle.New(limits.KeyRate, 0)),
		PerAddress: s.shared.Limiter("address", throttle.New(limits.AddressRate, 0)),
		Failures:   s.strikes("wrong-key-rate", limits.WrongKeyRate, 0),
	}
	if s.settings.AdminKey != "" {
		services.Door.AdminKeyHash = apikey.Hash(s.settings.AdminKey)
	}
	s.visitors.Guesses = s.strikes("miss-rate", limits.MissRate, limits.MissBlock)
	return nil
}

func (s *Server) strikes(setting string, rate throttle.Rate, penalty time.Duration) *throttle.Strikes {
	return s.shared.Strikes(setting, throttle.NewStrikes(rate, penalty, s.visitors.Trust, s.log.With("setting", setting)))
}
