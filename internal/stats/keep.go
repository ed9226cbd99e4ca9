package stats

import (
	"context"
	"log/slog"
	"time"
)

const keepEvery, retryAfter = time.Hour, time.Minute

// Keep finishes erasures and archives old clicks until ctx ends.
func (s *Service) Keep(ctx context.Context, log *slog.Logger) {
	for {
		wait := keepEvery
		if err := s.keep(ctx, log); err != nil && ctx.Err() == nil {
			log.Error("erasing or archiving clicks failed, and will be tried again", "error", err)
			wait = retryAfter
		}
		select {
		case <-ctx.Done():
			return
		case <-s.wakeKeeper:
		case <-time.After(wait):
		}
	}
}

func (s *Service) keep(ctx context.Context, log *slog.Logger) error {
	files, unswept := 0, false
	// Each step is a turn of its own, so that an erasure waits for one at most.
	for more := true; more; {
		err := s.inTurn(ctx, func() (err error) {
			if unswept, err = s.finishInterrupted(ctx); err != nil {
				return err
			}
			if more = false; unswept {
				more, err = s.Warehouse.RemoveErased(ctx)
			}
			if err != nil || more || s.Retention == 0 {
				return err
			}
			if more, err = s.Warehouse.ArchiveDay(ctx, time.Now().Add(-s.Retention), s.names); more {
				files++
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if files > 0 {
		log.Info("moved old clicks to the archive", "files", files)
	} else if !unswept {
		return nil
	}
	return s.inTurn(ctx, func() error { return s.Warehouse.SweepTexts(ctx) })
}

// finishInterrupted reports whether an erasure has left rows or texts to remove.
func (s *Service) finishInterrupted(ctx context.Context) (unswept bool, err error) {
	if err := s.Warehouse.SettleArchives(ctx); err != nil {
		return false, err
	}
	unfinished, unswept, err := s.Warehouse.Erasures(ctx)
	for i := 0; i < len(unfinished) && err == nil; i++ {
		err = s.resumeErasure(ctx, unfinished[i])
	}
	return unswept, err
}

func (s *Service) inTurn(ctx context.Context, work func() error) error {
	select {
	case s.keeping <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-s.keeping }()
	return work()
}

func (s *Service) wake() {
	select {
	case s.wakeKeeper <- struct{}{}:
	default:
	}
}
