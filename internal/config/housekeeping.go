package config

type Housekeeping struct{}

var housekeepingSettings []setting

func (s *Settings) checkHousekeeping(map[string]string) error { return nil }
