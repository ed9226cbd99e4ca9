package server

import (
	"context"

	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/store"
)

func (s *Server) openRecords(ctx context.Context) (err error) {
	if s.store, err = store.Open(ctx, store.Options{
		URL: s.settings.Database, ReplicasURL: s.settings.DatabaseReplicas, Path: s.dir.Records(), Log: s.log,
		CacheBytes: s.budget.pages, BulkCacheBytes: s.budget.bulkPages,
	}); err != nil {
		return err
	}
	s.onStop(s.store.Close)
	if err := s.joinRegions(ctx); err != nil {
		return err
	}
	if err := s.install(ctx); err != nil {
		return err
	}
	s.ids = sequence.NewAllocator(s.store)
	s.store.Subscribe(s.ids)
	s.warnOnStop("some IDs will be skipped", s.ids.Close)
	return nil
}
