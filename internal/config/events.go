package config

import "time"

type Events struct {
	// AuditRetention is 0 for ever.
	AuditRetention time.Duration
}

var eventsSettings = []setting{
	{name: "audit-retention", preset: "1y", help: "`PERIOD` for which the audit log keeps an entry: at least 1d, or forever",
		set: into(ParseRetention, func(s *Settings) *time.Duration { return &s.AuditRetention })},
}
