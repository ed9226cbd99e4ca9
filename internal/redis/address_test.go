package redis

import (
	"net"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestAddresses(t *testing.T) {
	for text, want := range map[string]Address{
		"redis://cache.example": {hosts: []string{"cache.example:6379"}, timeout: defaultTimeout},
		"rediss://ada:p%2Fw@[::1]:7000/3?addr=two.example:7001&timeout=1s": {
			hosts: []string{"[::1]:7000", "two.example:7001"}, user: "ada", password: "p/w", database: 3, secure: true, timeout: time.Second,
		},
	} {
		if got, err := ParseAddress(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestBadAddressesAreNamedButNotQuoted(t *testing.T) {
	for text, cause := range map[string]string{
		"hush.example:6379":                       "not a URL",
		"redis://:hush/x@one.example":             "not a URL",
		"redis://ada:12#hush@one.example":         "not a URL",
		"redis://ada:12/hush@one.example":         "number of a database",
		"redis://ada:12?hush@one.example":         "parameter",
		"redis://":                                "no host",
		"redis://:hush@:6379":                     "no host",
		"redis://one.example?addr=:7000":          "no host",
		"redis://:hush@one.example,two.example":   "addr=",
		"unix://:hush@/run/redis.sock":            "unknown scheme",
		"redis://:hush@one.example:70000":         "port",
		"redis://:hush@one.example?timeout=never": "timeout",
	} {
		if _, err := ParseAddress(text); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v, want %q", text, err, cause)
		}
	}
}

func FuzzParseAddress(f *testing.F) {
	f.Add("rediss://ada:pw@[::1]:7000/3?addr=two.example:7001&timeout=1s")
	f.Fuzz(func(t *testing.T, text string) {
		a, err := ParseAddress(text)
		if err != nil {
			return
		}
		for _, address := range a.hosts {
			if host, _, err := net.SplitHostPort(address); err == nil && host == "" {
				t.Errorf("%q would dial this machine", text)
			}
		}
	})
}
