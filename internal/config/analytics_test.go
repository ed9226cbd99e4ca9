package config

import (
	"testing"
	"time"
)

func TestParseRetention(t *testing.T) {
	for text, want := range map[string]time.Duration{"forever": 0, "never": 0, "1d": day, "6mo": 180 * day, "6m": -1, "0d": -1, "soon": -1} {
		if got, err := ParseRetention(text); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("%s gave %v and %v", text, got, err)
		}
	}
}
