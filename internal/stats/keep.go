package stats

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/wake"
)

const keepEvery, retryAfter = time.Hour, time.Minute

// Keep finishes erasures and archives old clicks until ctx ends.
func (s *Service) Keep(ctx context.Context, log *slog.Logger) {
	if s.Shared != nil {
		s.keepShared(ctx, log)
		return
	}
	for {
		wait := keepEvery
		postponed, err := s.keep(ctx, log)
		if err != nil && ctx.Err() == nil {
			log.Error("erasing or archiving clicks failed, and will be tried again", "error", err)
		}
		if err != nil || postponed {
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

func (s *Service) keep(ctx context.Context, log *slog.Logger) (postponed bool, err error) {
	stuck := s.InTurn(ctx, func(ctx context.Context) error {
		if err := s.Local.SettleArchives(ctx); err != nil {
			return err
		}
		return s.finishInterrupted(ctx)
	})
	files, unswept := 0, false
	// Each step is a turn of its own, so that an erasure waits for one at most.
	for more := true; more && err == nil; {
		err = s.InTurn(ctx, func(ctx context.Context) (err error) {
			var unfinished []int64
			if unfinished, unswept, err = s.Warehouse.Erasures(ctx); err != nil {
				return err
			}
			if more = false; unswept {
				more, err = s.Local.RemoveErased(ctx)
			}
			if err != nil || more || s.Retention == 0 {
				return err
			}
			// Finishing an erasure would take the link's later clicks out of a new file too, and a running export
			// would lose the clicks that move.
			if postponed = len(unfinished) > 0 || !s.exports.rawClicks.TryLock(); postponed {
				return nil
			}
			defer s.exports.rawClicks.Unlock()
			if more, err = s.Local.ArchiveDay(ctx, time.Now().Add(-s.Retention), s.names); more {
				files++
			}
			return err
		})
	}
	if files > 0 {
		log.Info("moved old clicks to the archive", "files", files)
	}
	if err == nil && (files > 0 || unswept) {
		err = s.InTurn(ctx, s.Local.SweepTexts)
	}
	// A full disk fails the steps above, and sending is what makes room.
	if stuck == nil {
		err = errors.Join(err, s.sendArchives(ctx, log))
	}
	return postponed, errors.Join(stuck, err)
}

func (s *Service) sendArchives(ctx context.Context, log *slog.Logger) (err error) {
	files := 0
	for sent := true; sent && err == nil; {
		err = s.InTurn(ctx, func(ctx context.Context) (err error) {
			if sent, err = s.Local.SendArchive(ctx); sent {
				files++
			}
			return err
		})
	}
	if files > 0 {
		log.Info("moved files of old clicks to the click storage", "files", files)
	}
	return err
}

func (s *Service) finishInterrupted(ctx context.Context) error {
	unfinished, _, err := s.Warehouse.Erasures(ctx)
	for _, linkID := range unfinished {
		failure := s.resumeErasure(ctx, linkID)
		// The others would each wait for the same outage, and new erasures for them.
		if err = errors.Join(err, failure); fault.Is(failure, fault.Unavailable) {
			break
		}
	}
	return err
}

// InTurn runs work while no clicks are being erased, archived or imported, here or on a node that shares the warehouse.
func (s *Service) InTurn(ctx context.Context, work func(context.Context) error) error {
	return s.holding(ctx, s.keeping, "click-upkeep", work)
}

// holding takes this node's turn, and for a shared warehouse also the cluster's.
func (s *Service) holding(ctx context.Context, turn chan struct{}, lease string, work func(context.Context) error) error {
	select {
	case turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-turn }()
	if s.Shared != nil {
		return s.Leases.Hold(ctx, lease, work)
	}
	return work(ctx)
}

func (s *Service) wake() { wake.Up(s.wakeKeeper) }
