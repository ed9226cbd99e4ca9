package server

import (
	"context"

	"github.com/jaunt/jaunt/internal/upgrade"
)

type upgradeParts struct{ folderIsCurrent bool }

func (s *Server) upgradeOptions() upgrade.Options {
	return upgrade.Options{Copy: s.settings.UpgradeCopy, RecordsOnServer: s.settings.Database != "", Log: s.log}
}

// refuseNewer comes before the folder is taken, since even that changes it.
func (s *Server) refuseNewer(ctx context.Context) (err error) {
	s.folderIsCurrent, err = upgrade.Admit(ctx, s.settings.Data, s.upgradeOptions())
	return err
}

func (s *Server) prepareUpgrade(ctx context.Context) error {
	if s.folderIsCurrent {
		return nil
	}
	return upgrade.Prepare(ctx, s.dir, s.upgradeOptions())
}

// expireUpgradeCopy comes after every engine has opened, so that the copy outlasts an upgrade that fails.
func (s *Server) expireUpgradeCopy(ctx context.Context) error {
	s.runUntilStop(ctx, func(ctx context.Context) { upgrade.Expire(ctx, s.dir, s.upgradeOptions()) })
	return nil
}
