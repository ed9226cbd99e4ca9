package config

import (
	"fmt"
	"time"
)

type Analytics struct {
	// ClickRetention is 0 for ever.
	ClickRetention, QueryTimeout time.Duration
}

var analyticsSettings = []setting{
	{name: "click-retention", preset: "forever", help: "`PERIOD` after which single clicks move to Parquet files, or forever",
		set: into(parseRetention, func(s *Settings) *time.Duration { return &s.ClickRetention })},
	{name: "query-timeout", preset: "1m", help: "longest `PERIOD` that a query about clicks may run",
		set: into(parseTimeout, func(s *Settings) *time.Duration { return &s.QueryTimeout })},
}

// parseRetention also reads "never" as for ever, as the other periods do.
func parseRetention(text string) (time.Duration, error) {
	if text == "forever" {
		return 0, nil
	}
	retention, err := ParsePeriod(text)
	if err == nil && retention != 0 && retention < day {
		// Someone who writes 6m may well mean months.
		return 0, fmt.Errorf("%q is less than the minimum of 1d; months are written mo", text)
	}
	return retention, err
}
