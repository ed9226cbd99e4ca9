package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/backbone"
	"github.com/jaunt/jaunt/internal/exchange"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/region"
)

type regionParts struct {
	// exchange is nil without a region.
	exchange *exchange.Exchange
	asker    *exchange.Asker
	joining  exchange.Options
}

// checkRegion refuses a start that would make a database another region's than it is, or nobody's.
func (s *Server) checkRegion(ctx context.Context) error {
	state, err := s.store.RegionState(ctx)
	if err != nil {
		return err
	}
	_, founded, err := s.store.Secrets(ctx)
	switch wanted := s.settings.Region; {
	case err != nil:
		return err
	case state.Region != 0 && state.Region != wanted && founded:
		return fmt.Errorf("this database is region %d's; start with --region %[1]d", state.Region)
	case state.Region != 0 && state.Region != wanted:
		return fmt.Errorf("this database has begun to join as region %d; start with --region %[1]d, or with an empty one", state.Region)
	case state.Region == 0 && wanted > region.First && founded:
		return fmt.Errorf("region %d must join with an empty database, and this one holds an installation; "+
			"give it a new --data or --database, and bring links over with jaunt export and jaunt import", wanted)
	}
	return nil
}

func (s *Server) connectRegions(ctx context.Context) *backbone.Backbone {
	return backbone.Connect(ctx, backbone.Options{Region: s.settings.Region, Own: s.settings.NATS, Others: s.settings.RegionNATS, Log: s.log})
}

// checkFounding keeps a region 1 that has lost its database, or was given the wrong one, from giving the installation's codes away.
func (s *Server) checkFounding(ctx context.Context) error {
	if state, err := s.store.RegionState(ctx); err != nil || state.Region != 0 {
		return err
	}
	lines := s.connectRegions(ctx)
	defer lines.Close()
	sponsors := exchange.Sponsors(ctx, lines, s.settings.RegionKey)
	// Another node of this region may have founded it meanwhile, and answered.
	secrets, _, err := s.store.Secrets(ctx)
	if err == nil && slices.ContainsFunc(sponsors, func(other backbone.Sponsor) bool {
		return !strings.HasPrefix(secrets.Installation(), other.Installation)
	}) {
		return errors.New("regions of another installation answer to this --region-key, and installations cannot be merged; start with region 1's own " +
			"database, join with an empty one under a number that was never used, or give a new installation another key")
	}
	return err
}

func (s *Server) enterRegion(ctx context.Context) error {
	replica := &merge.Replica{Store: s.store}
	state, err := s.store.RegionState(ctx)
	if err == nil && state.Region == 0 {
		state, err = replica.Enter(ctx, s.settings.Region)
	}
	if err != nil {
		return err
	} else if state.Region != s.settings.Region {
		return s.checkRegion(ctx)
	}
	lines := s.connectRegions(ctx)
	s.onStop(lines.Close)
	s.joining = exchange.Options{Replica: replica, Backbone: lines, State: state, Key: s.settings.RegionKey, Log: s.log}
	return nil
}

// joinRegions comes before the installation is read, since a new region gets that from the others.
func (s *Server) joinRegions(ctx context.Context) error {
	if err := s.checkRegion(ctx); err != nil || s.settings.Region == 0 {
		return err
	} else if s.settings.Region == region.First {
		return s.checkFounding(ctx)
	}
	if err := s.enterRegion(ctx); err != nil || s.joining.State.Ready {
		return err
	}
	if err := s.whileJoining(func() error { return exchange.Join(ctx, s.joining) }); err != nil {
		return fmt.Errorf("join as region %d: %w", s.settings.Region, err)
	}
	secrets, _, err := s.store.Secrets(ctx)
	if key := s.settings.AdminKey; err == nil && key != "" && apikey.Hash(key) != secrets.AdminKeyHash {
		return errors.New("admin-key is not the installation's, and would replace that in every region; give region 1's key, or none")
	}
	return err
}

// startRegion comes after the webhooks, which must hear of the conflicts that the first messages bring.
func (s *Server) startRegion(ctx context.Context) (err error) {
	if s.settings.Region == 0 {
		return nil
	}
	if s.settings.Region == region.First {
		if err := s.enterRegion(ctx); err != nil {
			return err
		}
	}
	if s.settings.RegionKey == "" {
		s.log.Warn("whoever can publish to NATS can join as a region, and read every record; set region-key to prevent that")
	}
	if s.exchange, err = exchange.Open(ctx, s.joining, &s.secrets); err != nil {
		return err
	}
	s.store.Subscribe(s.exchange)
	s.store.AskHomesWith(s.exchange.AskHome)
	s.runOnOneRegionalWorker(ctx, "exchange-records", s.exchange.Run)
	if s.joining.State.Ready {
		return nil
	}
	return s.whileJoining(func() error { return s.exchange.AwaitReady(ctx) })
}

// runOnOneRegionalWorker takes a lease on any shared database, even if its nodes share nothing else.
func (s *Server) runOnOneRegionalWorker(ctx context.Context, name string, work func(context.Context)) {
	s.runOnWorkers(ctx, func(ctx context.Context) {
		if s.settings.Database == "" {
			work(ctx)
		} else {
			s.leases.Keep(ctx, name, work)
		}
	})
}

// serveRegions gives visitors what only another region has.
func (s *Server) serveRegions(context.Context) error {
	if s.exchange != nil {
		s.visitors.Gates.Spend = s.exchange.SpendAtHome(s.services.Links.Spend)
		s.asker = s.exchange.NewAsker(s.services.Links.Codes, s.store)
		s.visitors.AskRegions = s.asker.Ask
	}
	return nil
}
