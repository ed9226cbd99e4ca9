package stats

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

// An erasure waits for other nodes and for the server, so it is looked at ever more rarely. The longest wait is also
// how soon the work of a node that has died is taken up.
const soonestLook, latestLook = 250 * time.Millisecond, 20 * time.Second

// keepShared may run on any number of nodes, which take turns.
func (s *Service) keepShared(ctx context.Context, log *slog.Logger) {
	for wait := soonestLook; ; wait = min(2*wait, latestLook) {
		// The click pipeline reports a warehouse that does not answer.
		_, pending, _ := s.Warehouse.Erasures(ctx)
		if !pending {
			wait = latestLook
		} else if err := s.InTurn(ctx, s.advanceErasures); err != nil && ctx.Err() == nil {
			log.Error("erasing clicks failed, and will be tried again", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-s.wakeKeeper:
			wait = soonestLook / 2
		case <-time.After(wait):
		}
	}
}

func (s *Service) advanceErasures(ctx context.Context) error {
	return errors.Join(s.finishInterrupted(ctx), s.Shared.RecountErased(ctx, s.Store), s.Shared.PurgeErased(ctx))
}
