package config

import (
	"strings"
	"testing"
)

func TestNATSTakesSeveralURLs(t *testing.T) {
	const want = "nats://ada:p%2Cw@one.example,tls://[::1]:4443"
	for _, input := range []given{
		{flags: "--nats " + want},
		{flags: "--nats nats://ada:p%2Cw@one.example --nats tls://[::1]:4443"},
		{file: `nats = ["nats://ada:p%2Cw@one.example", "tls://[::1]:4443"]`},
	} {
		if s, err := input.load(t); err != nil || s.NATS != want {
			t.Errorf("%+v: got %q, %v", input, s.NATS, err)
		}
	}
}

func TestBadNATSURLsAreNamedButNotQuoted(t *testing.T) {
	for text, cause := range map[string]string{
		",":                                 "no URL",
		"hush.example:4222":                 "entry 1 is not a URL",
		"nats://ada:hush/x@one.example":     "entry 1 is not a URL",
		"nats://ada:12,hush@one.example":    "entry 2 is not a URL",
		"nats://ada:12/hush@one.example":    "more than credentials",
		"nats://ada:12#hush@one.example":    "more than credentials",
		"nats://ada:hush@:4222":             "no host",
		"nats://one.example,nats://":        "entry 2 has no host",
		"redis://ada:hush@one.example":      "unknown scheme",
		"nats://ada:hush@one.example:70000": "port",
	} {
		_, err := given{flags: "--nats " + text}.load(t)
		if err == nil || !strings.HasPrefix(err.Error(), "--nats: ") || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v, want %q", text, err, cause)
		}
	}
}
