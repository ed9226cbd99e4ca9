package config

import (
	"strings"
	"testing"
)

func TestADatabaseMayHaveSeveralHosts(t *testing.T) {
	for _, text := range []string{
		"postgres://jaunt:sesame@one:5432,two/jaunt", "postgres://one,/jaunt", "postgres:///jaunt?host=one,two",
		"mysql://jaunt:sesame@[::1]:3306,[::2],three/jaunt?tls=true",
	} {
		if got, err := parseReplicas(text); got != text || err != nil {
			t.Errorf("%s gave %q, %v", text, got, err)
		}
	}
	for text, mention := range map[string]string{
		"sqlite":                             "no replicas",
		"mysql://jaunt:sesame@one,/jaunt":    "needs a host",
		"mysql://jaunt:sesame@one:x,two/db":  "not a URL",
		"postgres://jaunt:1,sesame/x@one/db": "percent-encoded",
		"postgres://jaunt:sesame@one/db,postgres://jaunt:sesame@two/db": "several hosts",
	} {
		if _, err := parseReplicas(text); err == nil || !strings.Contains(err.Error(), mention) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%s gave %v, want a mention of %q", text, err, mention)
		}
	}
}
