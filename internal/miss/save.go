package miss

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/rarely"
)

const saveEvery = 10 * time.Second

// KeepSaving runs until ctx ends.
func (s *Service) KeepSaving(ctx context.Context, log *slog.Logger) {
	var warning rarely.Gate
	for ticks := time.Tick(saveEvery); ; {
		select {
		case <-ctx.Done():
			return
		case now := <-ticks:
			if err := s.Save(ctx); err != nil && ctx.Err() == nil && warning.Open(now, 10*time.Minute) {
				log.Warn("cannot save the visits to unknown codes", "error", err)
			}
		}
	}
}

// Save moves the tally to the store. It writes nothing if there were no misses.
func (s *Service) Save(ctx context.Context) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	// After a failure the tally stays where it is, which is bounded.
	if err := s.saveGathered(ctx); err != nil {
		return err
	}
	s.gather()
	return s.saveGathered(ctx)
}

func (s *Service) gather() {
	gathered := s.Tally.drain()
	for domainID, waiting := range s.unsaved {
		for _, m := range gathered[domainID] {
			waiting.add(m)
		}
		gathered[domainID] = waiting
	}
	s.unsaved = gathered
}

func (s *Service) saveGathered(ctx context.Context) error {
	for domainID, fresh := range s.unsaved {
		err := s.Store.WriteMisses(ctx, func(tx Tx) error {
			merge(tx, domainID, fresh)
			return nil
		})
		// Repeating a write that may have happened could count visits twice.
		if err == nil || fault.From(err).Code == "outcome_unknown" {
			delete(s.unsaved, domainID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func merge(tx Tx, domainID int64, fresh byPath) {
	stored, clearedAt := tx.LockMisses(domainID)
	all := byPath{}
	for _, m := range stored {
		all.add(m)
	}
	for _, m := range fresh {
		if m.LastSeen.After(clearedAt) {
			all.add(m)
		}
	}
	var changed []Miss
	kept := map[string]bool{}
	for _, m := range worthKeeping(slices.Collect(maps.Values(all)), time.Now()) {
		if kept[m.Path] = true; fresh[m.Path].Count > 0 {
			changed = append(changed, m)
		}
	}
	tx.PutMisses(changed)
	for _, m := range stored {
		if !kept[m.Path] {
			tx.RemoveMiss(domainID, m.Path)
		}
	}
}
