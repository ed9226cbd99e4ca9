package config

import (
	"fmt"
	"time"
)

// NoUpgradeCopy is the UpgradeCopy of a server that upgrades without one.
const NoUpgradeCopy time.Duration = -1

type Upgrades struct {
	// UpgradeCopy is how long the copy from before an upgrade stays, or 0 for ever.
	UpgradeCopy time.Duration
}

var upgradeSettings = []setting{
	{name: "upgrade-copy", preset: "7d",
		help: "`PERIOD` for which the copy of the data folder from before an upgrade is kept for jaunt rollback, forever, or none to upgrade without one",
		set:  into(parseUpgradeCopy, func(s *Settings) *time.Duration { return &s.UpgradeCopy })},
}

// parseUpgradeCopy refuses "never", which could mean either of its words.
func parseUpgradeCopy(text string) (time.Duration, error) {
	switch text {
	case "none":
		return NoUpgradeCopy, nil
	case "forever":
		return 0, nil
	}
	period, err := ParsePeriod(text)
	if err != nil || period < time.Hour {
		return 0, fmt.Errorf("%q is not a period of 1h or more, such as 7d, nor forever or none", text)
	}
	return period, nil
}
