package config

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestDemoKeepsAwayFromRealDataAndOtherHosts(t *testing.T) {
	loadDemo := func(environ ...string) (Settings, error) {
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		AddFlags(flags)
		if err := flags.Parse([]string{"--demo"}); err != nil {
			t.Fatal(err)
		}
		return Load(flags, environ)
	}
	if got, err := loadDemo(); err != nil || !got.Demo || got.DNSResolver != "" {
		t.Errorf("got %+v, %v", got, err)
	}
	for name, value := range map[string]string{
		"JAUNT_DATA": DefaultData, "JAUNT_DATABASE": "postgres://localhost/jaunt", "JAUNT_FETCH_TITLES": "true", "JAUNT_CHECK_LINKS": "1d",
		"JAUNT_REVIEW_URL": "http://localhost/", "JAUNT_HTTPS_LISTEN": "127.0.0.1:8443", "JAUNT_REDIS": "redis://cache.example",
	} {
		if _, err := loadDemo(name + "=" + value); err == nil || !strings.Contains(err.Error(), name+" cannot go with --demo") {
			t.Errorf("with %s: %v", name, err)
		}
	}
}
