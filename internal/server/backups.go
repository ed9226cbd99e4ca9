package server

import (
	"context"
	"os"

	"github.com/jaunt/jaunt/internal/backup"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/warehouse"
)

func (s *Server) startBackups(ctx context.Context) error {
	if err := os.RemoveAll(s.dir.Stage()); err != nil {
		s.log.Warn("cannot remove what an interrupted backup has left", "error", err)
	}
	contents := backup.Contents{Installation: s.secrets.Installation()}
	engines := map[string]backup.Engine{}
	if s.settings.Database == "" {
		engines[s.dir.Records()], contents.RecordsFormat = s.store, store.Format()
	}
	if local, is := s.warehouse.(*warehouse.DuckDB); is {
		engines[s.dir.Warehouse()], contents.ClicksFormat = local, warehouse.Format()
	}
	s.services.Backups = backup.NewLive(s.dir, engines, s.services.Stats, contents, s.log)
	if s.settings.BackupTo == "" {
		return nil
	}
	place, err := backup.Open(s.settings.BackupTo)
	if err != nil {
		return err
	}
	if contents.RecordsFormat == 0 {
		s.log.Warn("backups hold only the clicks; back up the records with the database server's own tools")
	} else if contents.ClicksFormat == 0 {
		s.log.Warn("backups hold only the records; back up the clicks with ClickHouse's own tools")
	}
	schedule := &backup.Schedule{
		Live: s.services.Backups, Place: place, Every: s.settings.BackupEvery, FullEvery: s.settings.BackupFullEvery, Keep: s.settings.BackupKeep,
	}
	s.collectors = append(s.collectors, schedule)
	s.runUntilStop(ctx, schedule.Run)
	return nil
}
