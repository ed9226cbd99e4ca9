package config

import (
	"errors"
	"net/url"
	"time"

	"github.com/jaunt/jaunt/internal/blocklist"
)

// Screening says which destinations and words are refused, beside the blocklist's own entries.
type Screening struct {
	AllowOnly      bool
	BlocklistFeeds []string
	// BlocklistRefresh is 0 if feeds are read only at the start.
	BlocklistRefresh time.Duration
	// ReservedWords and OffensiveWords are paths.
	ReservedWords, OffensiveWords []string
}

var screeningSettings = []setting{
	{name: "allow-only", preset: "false", toggle: true, help: "block every destination that no entry of the blocklist allows",
		set: into(parseToggle, func(s *Settings) *bool { return &s.AllowOnly })},
	{name: "blocklist-feeds", list: true, secret: true, help: "`LIST` of files and URLs with hosts and URLs to block",
		set: into(parseFeeds, func(s *Settings) *[]string { return &s.BlocklistFeeds })},
	{name: "blocklist-refresh", preset: "1h", help: "`PERIOD` between readings of each feed, or never",
		set: into(ParsePeriod, func(s *Settings) *time.Duration { return &s.BlocklistRefresh })},
	{name: "reserved-words", list: true, help: "`LIST` of files with words that no new code or handle may be",
		set: into(parsePaths, func(s *Settings) *[]string { return &s.ReservedWords })},
	{name: "offensive-words", list: true, help: "`LIST` of files with words that no new code or handle may hold",
		set: into(parsePaths, func(s *Settings) *[]string { return &s.OffensiveWords })},
}

// parseFeeds never repeats a URL, which may hold a key.
func parseFeeds(text string) (sources []string, err error) {
	sources = splitList(text)
	for i, source := range sources {
		if !blocklist.IsURL(source) {
			if sources[i], err = ParsePath(source); err != nil {
				return nil, err
			}
		} else if u, err := url.Parse(source); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
			return nil, errors.New("a feed must be the path of a file, or an http or https URL")
		}
	}
	return sources, nil
}
