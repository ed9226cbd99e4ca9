package server

import (
	"context"

	"github.com/jaunt/jaunt/internal/housekeeping"
)

func (s *Server) startHousekeeping(ctx context.Context) error {
	policy := housekeeping.Policy{Expired: s.settings.ArchiveExpiredAfter, Idle: s.settings.ArchiveIdleAfter}
	if policy.IsOn() {
		mover := &housekeeping.Mover{Store: s.store, Policy: policy, Log: s.log}
		s.runOnOneWorker(ctx, "archive-links", min(firstTrimAfter, policy.Interval()), mover.Run)
	}
	return nil
}
