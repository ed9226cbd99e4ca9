package config

import "github.com/jaunt/jaunt/internal/throttle"

type Anonymous struct {
	AllowAnonymous bool
	// A zero rate is no limit.
	AnonymousRate throttle.Rate
}

var anonymousSettings = []setting{
	{name: "anonymous", preset: "false", toggle: true, help: "let anyone shorten a URL without an account, at /-/shorten and in the API",
		set: into(parseToggle, func(s *Settings) *bool { return &s.AllowAnonymous })},
	{name: "anonymous-rate", preset: "20/1h", help: "`RATE` of tries to shorten anonymously from each address, or none",
		set: into(parseRate, func(s *Settings) *throttle.Rate { return &s.AnonymousRate })},
}
