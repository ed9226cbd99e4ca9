package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/jaunt/jaunt/internal/bucket"
)

// DefaultFullBackupEvery is also that of the command.
const DefaultFullBackupEvery = "7d"

type Backups struct {
	// BackupTo is a folder or an s3:// URL, or empty for no scheduled backups.
	BackupTo string
	// BackupKeep is 0 for ever.
	BackupEvery, BackupFullEvery, BackupKeep time.Duration
}

var backupSettings = []setting{
	{name: "backup-to", secret: true, help: "folder or s3:// `URL` for scheduled backups (default none)",
		set: into(parseBackupTo, func(s *Settings) *string { return &s.BackupTo })},
	{name: "backup-every", preset: "1h", help: "`PERIOD` between scheduled backups",
		set: into(parseTimeout, func(s *Settings) *time.Duration { return &s.BackupEvery })},
	{name: "backup-full-every", preset: DefaultFullBackupEvery, help: "`PERIOD` between full backups; the others are incremental",
		set: into(parseTimeout, func(s *Settings) *time.Duration { return &s.BackupFullEvery })},
	{name: "backup-keep", preset: "30d", help: "`PERIOD` for which backups are kept, from 1d to forever",
		set: into(ParseRetention, func(s *Settings) *time.Duration { return &s.BackupKeep })},
}

func parseBackupTo(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	return ParseBackupPlace(text)
}

// ParseBackupPlace takes a folder or an s3:// URL. Its error holds no secret.
func ParseBackupPlace(text string) (string, error) {
	if _, err := bucket.Open(text); err != nil || bucket.IsS3(text) {
		return text, err
	}
	return ParsePath(text)
}

// CheckBackupApart refuses a place that would be lost with the data folder.
func CheckBackupApart(place, data string) error {
	inner, innerErr := filepath.Abs(place)
	outer, outerErr := filepath.Abs(data)
	if below, err := filepath.Rel(outer, inner); !bucket.IsS3(place) && err == nil && filepath.IsLocal(below) {
		return fmt.Errorf("backups must be kept outside the data folder %s", data)
	}
	return errors.Join(innerErr, outerErr)
}

func (s *Settings) checkBackups(origins map[string]string) error {
	origin := origins["backup-to"]
	switch {
	case s.BackupTo == "":
		for _, name := range []string{"backup-every", "backup-full-every", "backup-keep"} {
			if origins[name] != "" && origin == "" {
				return fmt.Errorf("%s: no backups are made without backup-to", origins[name])
			}
		}
		return nil
	case s.Demo:
		return fmt.Errorf("%s: a demo's data is thrown away, and takes no backups", origin)
	case s.Database != "" && s.Warehouse != "":
		return fmt.Errorf("%s: the records and the clicks are both on database servers; back them up with those servers' own tools", origin)
	}
	if err := CheckBackupApart(s.BackupTo, s.Data); err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	return nil
}
