package config

import (
	"strings"
	"testing"
)

func TestOutboundSettings(t *testing.T) {
	for _, input := range []given{
		{flags: "--fetch-titles --check-links 1d --outbound-allow 10.1.0.0/16 --outbound-allow loopback"},
		{variables: "JAUNT_FETCH_TITLES=true JAUNT_CHECK_LINKS=24h JAUNT_OUTBOUND_ALLOW=loopback,10.1.0.0/16"},
		{file: "fetch-titles = true\ncheck-links = '1d'\noutbound-allow = ['loopback', '10.1.0.0/16']"},
	} {
		if got, err := input.load(t); err != nil || !got.FetchTitles || got.CheckLinks != day || len(got.OutboundAllow) != 3 {
			t.Errorf("%+v gives %+v, %v", input, got.Outbound, err)
		}
	}
	if got, err := (given{flags: "--fetch-titles=false", file: "fetch-titles = true"}).load(t); err != nil || got.FetchTitles {
		t.Errorf("the flag does not outrank the file: %v", err)
	}
	for _, entry := range []string{"JAUNT_FETCH_TITLES=maybe", "JAUNT_CHECK_LINKS=daily", "JAUNT_OUTBOUND_ALLOW=lan"} {
		name, _, _ := strings.Cut(entry, "=")
		if _, err := (given{variables: entry}).load(t); err == nil || !strings.HasPrefix(err.Error(), name) {
			t.Errorf("%s gives %v", entry, err)
		}
	}
}
