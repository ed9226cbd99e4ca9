package config

type Upgrades struct{}

var upgradeSettings []setting

func (s *Settings) checkUpgrades(map[string]string) error { return nil }
