package server

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/campaign"
	"github.com/jaunt/jaunt/internal/records"
	"github.com/jaunt/jaunt/internal/store"
)

// hearingTime covers two of the other nodes' readings of the change feed.
const hearingTime = 500 * time.Millisecond

func (s *Server) startRecordsAndCampaigns(context.Context) error {
	s.services.Campaigns = &campaign.Service{Links: s.services.Links, Spool: s.services.Spool, NewLedger: store.NewLedger}
	s.services.Records = &records.Service{
		Store: s.store, IDs: s.ids, Bans: s.services.Review.Bans, Spool: s.services.Spool, NewLedger: store.NewLedger,
	}
	if s.store.CatchUp() != nil {
		s.services.Records.HearingTime = hearingTime
	}
	return nil
}
