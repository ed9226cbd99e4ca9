package server

import (
	"cmp"
	"context"

	"github.com/jaunt/jaunt/internal/api"
	"github.com/jaunt/jaunt/internal/bus"
)

type busParts struct {
	// bus is nil without NATS.
	bus *bus.Bus
}

// openBus comes before the clicks, so that it outlasts their stop.
func (s *Server) openBus(ctx context.Context) error {
	if s.settings.NATS != "" {
		s.bus = bus.Start(ctx, bus.Options{URLs: s.settings.NATS, Installation: s.secrets.Installation(), Feed: s.store, Log: s.log})
		s.warnOnStop("some changes wait to be published by another node or the next start", s.bus.Close)
	}
	return nil
}

func (s *Server) natsStatus() *api.NATSStatus {
	if s.bus == nil {
		return nil
	}
	state, clicks := s.bus.Status(), s.clicks.Publishing()
	status := &api.NATSStatus{
		Connected: state.Connected, Installation: state.Installation,
		ChangesPublished: state.ChangesPublished, ChangesSkipped: state.ChangesSkipped, ChangesWaiting: state.ChangesWaiting,
		ClicksPublished: clicks.Published, ClicksSkipped: clicks.Skipped, BacklogBytes: clicks.BacklogBytes,
	}
	if err := cmp.Or(state.Err, clicks.Err); err != nil {
		status.Error = err.Error()
	}
	return status
}
