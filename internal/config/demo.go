package config

import (
	"errors"
	"fmt"
)

var demoSettings = []setting{
	{name: "demo", preset: "false", toggle: true, help: "serve sample data from a throwaway folder, which is removed at the stop",
		set: into(parseToggle, func(s *Settings) *bool { return &s.Demo })},
}

// resolveDemo keeps a demo away from real data, and from other hosts.
func (s *Settings) resolveDemo(origins map[string]string) error {
	if !s.Demo {
		return nil
	}
	var problems []error
	refuse := func(name string, chosen bool, reason string) {
		if chosen {
			problems = append(problems, fmt.Errorf("%s cannot go with %s, which %s", origins[name], origins["demo"], reason))
		}
	}
	const throwaway, offline = "keeps its sample data in a throwaway folder", "does not call its sample destinations"
	refuse("data", origins["data"] != "", throwaway)
	refuse("database", s.Database != "", throwaway)
	refuse("warehouse", s.Warehouse != "", throwaway)
	refuse("nats", s.NATS != "", "publishes its sample data nowhere")
	refuse("redis", s.Redis != "", "keeps its sample data to itself")
	refuse("role", s.Roles != AllRoles, "is one process")
	refuse("fetch-titles", s.FetchTitles, offline)
	refuse("check-links", s.CheckLinks > 0, offline)
	refuse("review-url", s.ReviewURL != "", "sends its sample links nowhere")
	refuse("https-listen", s.HTTPSListen != "", "can get no certificate for its sample domain")
	if origins["dns-resolver"] == "" {
		s.DNSResolver = ""
	}
	return errors.Join(problems...)
}
