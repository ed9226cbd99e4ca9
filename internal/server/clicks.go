package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/gather"
	"github.com/jaunt/jaunt/internal/geo"
	"github.com/jaunt/jaunt/internal/webhook"
)

type clickParts struct {
	places    *geo.Database
	warehouse clickStore
	clicks    *click.Pipeline
	webhooks  *webhook.Service
	// sender and gatherer are nil without a region.
	sender   *gather.Sender
	gatherer *gather.Gatherer
}

func (s *Server) openClicks(ctx context.Context) error {
	places, err := geo.Open(s.settings.GeoIP...)
	if err != nil {
		return fmt.Errorf("geoip: %w", err)
	}
	s.places = places
	s.onStop(places.Close)
	options := click.Options{
		Dir: s.dir.Journal(), MaxJournalBytes: s.settings.JournalBytes, HashKey: s.secrets.Visitors,
		Warehouse: s.warehouse, Counters: s.store, Places: places, Stored: s.webhooks.Clicked, Log: s.log,
	}
	if s.bus != nil {
		options.Publisher = s.bus
	}
	if s.exchange != nil {
		s.sender = &gather.Sender{Line: s.exchange.Line, Public: s.bus, Shared: s.sharedWarehouse(), Log: s.log}
		options.Publisher, options.Numbered = s.sender, true
	}
	if s.clicks, err = click.Start(ctx, options); err != nil {
		return err
	}
	if s.bus != nil {
		s.bus.ShowClicksOn(s.clicks)
	}
	s.stops = append(s.stops, s.closeClicks)
	return nil
}

// closeClicks lets a rolling restart go on through an outage of the cluster's engines.
func (s *Server) closeClicks(ctx context.Context) error {
	err := s.clicks.Close(ctx)
	if s.sharesClicks() && errors.Is(err, click.ErrWaiting) {
		s.log.Warn("keep this node's data folder, and start it again", "error", err)
		return nil
	}
	return err
}
