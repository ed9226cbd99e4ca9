package config

import (
	"fmt"
	"strconv"
	"time"

	"github.com/jaunt/jaunt/internal/outbound"
)

// Outbound says which calls Jaunt makes to other hosts. By default it makes none.
type Outbound struct {
	FetchTitles bool
	// CheckLinks is the time between rounds of health checks, or 0 for none.
	CheckLinks    time.Duration
	OutboundAllow outbound.Ranges
}

var outboundSettings = []setting{
	{name: "fetch-titles", preset: "false", toggle: true, help: "look up the page's title for links that have none",
		set: into(parseToggle, func(s *Settings) *bool { return &s.FetchTitles })},
	{name: "check-links", preset: "never", help: "`PERIOD` between checks that flag links with dead destinations, or never",
		set: into(ParsePeriod, func(s *Settings) *time.Duration { return &s.CheckLinks })},
	{name: "outbound-allow", list: true,
		help: "`LIST` of addresses, CIDR ranges, loopback or private that Jaunt may call (default only public addresses)",
		set:  into(parseOutboundAllow, func(s *Settings) *outbound.Ranges { return &s.OutboundAllow })},
}

func parseToggle(text string) (bool, error) {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf("%q is not true or false", text)
	}
	return on, nil
}

func parseOutboundAllow(text string) (outbound.Ranges, error) {
	return outbound.ParseRanges(splitList(text))
}
