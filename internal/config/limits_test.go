package config

import (
	"maps"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/throttle"
)

func TestRates(t *testing.T) {
	for text, want := range map[string]throttle.Rate{"none": {}, "10/s": {Count: 10, Per: time.Second}, "600/5m": {Count: 600, Per: 5 * time.Minute}} {
		if got, err := parseRate(text); got != want || err != nil {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "10", "0/1m", "-1/1m", "1.5/1m", "10/", "10/never", "10/2d", "10/1m/1m"} {
		if got, err := parseRate(text); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

func TestQuotas(t *testing.T) {
	if got, err := parseQuotas("links=10, domains = 0"); err != nil || !maps.Equal(got, quota.Limits{quota.Links: 10, quota.Domains: 0}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, text := range []string{"links", "links=", "links=-1", "links=1,000", "link=1", "links=1,links=2"} {
		if got, err := parseQuotas(text); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}
