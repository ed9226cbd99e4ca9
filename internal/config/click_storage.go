package config

type ClickStorage struct{}

var clickStorageSettings []setting

func (s *Settings) checkClickStorage(map[string]string) error { return nil }
