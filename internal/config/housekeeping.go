package config

import "time"

type Housekeeping struct {
	// ArchiveExpiredAfter and ArchiveIdleAfter are 0 for never.
	ArchiveExpiredAfter, ArchiveIdleAfter time.Duration
}

var housekeepingSettings = []setting{
	{name: "archive-expired-after", preset: "never",
		help: "`PERIOD` after its expiry, such as 30d, at which a link moves to the cold archive and keeps its code, or never",
		set:  into(ParsePeriod, func(s *Settings) *time.Duration { return &s.ArchiveExpiredAfter })},
	{name: "archive-idle-after", preset: "never",
		help: "`PERIOD` without a click or an edit, such as 3mo, after which a link moves to the cold archive and still redirects, or never",
		set:  into(ParsePeriod, func(s *Settings) *time.Duration { return &s.ArchiveIdleAfter })},
}
