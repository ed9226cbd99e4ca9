package config

type Backups struct{}

var backupSettings []setting

func (s *Settings) checkBackups(map[string]string) error { return nil }
